#pragma once

#include "engine/profile/time_profile.hpp"

namespace spillway {

/// Some part of two launches' times: its share of the samples times the launch's time.
struct TimePair {
    double a_ms = 0;
    double b_ms = 0;

    [[nodiscard]] double change_ms() const { return b_ms - a_ms; }
};

struct LineDifference {
    Location location;
    TimePair time;
    Stall stall = Stall::misc;  // that changes most, the way that the line does
};

/// What accounts for the difference between two builds of one source. Each list adds up to it, but for code with no
/// line, and starts with what slows the slower build most.
struct TimeDifference {
    TimePair time;
    TimePair spills;
    std::vector<LineDifference> lines;
    std::vector<std::pair<Stall, TimePair>> stalls;
};

[[nodiscard]] TimeDifference time_difference(const TimeProfile& a, const TimeProfile& b);

}  // namespace spillway
