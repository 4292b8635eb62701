#pragma once

#include "engine/job/inspection.hpp"

namespace spillway {

/// One of the figures that are always in view.
struct ResourceFigure {
    std::string name;
    std::string about;
    std::string value = "\u2014";
    std::string change;  // since the build before: "+6"
    bool got_worse = false;
    bool is_alarming = false;
};

/// Always the same figures in the same order, known or not.
[[nodiscard]] std::vector<ResourceFigure> figures_of(const Inspection& now, const Inspection& before);

/// What the figures leave unsaid: callees' frames, recursion, and what became of the cap.
[[nodiscard]] std::string remarks_on(const Inspection& inspection);

}  // namespace spillway
