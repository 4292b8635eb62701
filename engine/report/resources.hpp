#pragma once

#include <array>

#include "engine/job/inspection.hpp"

namespace spillway {

/// One of the figures that are always in view.
struct Gauge {
    std::string name;
    std::string about;
    std::string value = "\u2014";
    std::string change;         // since the build before: "+6"
    std::string hint;           // "80 registers would fit one more block per SM"
    double fill = 0;            // of its bar, from 0 to 1
    std::vector<double> steps;  // the places on the bar at which the occupancy changes
    bool got_worse = false;
    bool is_alarming = false;
};

/// Registers, local memory, shared memory and occupancy, known or not.
[[nodiscard]] std::array<Gauge, 4> gauges_of(const Inspection& now, const Inspection& before);

/// What the figures leave unsaid: callees' frames, recursion, and what became of the cap.
[[nodiscard]] std::string remarks_on(const Inspection& inspection);

}  // namespace spillway
