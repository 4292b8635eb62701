#include "engine/launch/clock_throttling.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/text.hpp"

namespace spillway {

bool ClockThrottling::asks_for_retake(const std::optional<ClockReading>& reading) {
    if (!reading) return false;
    highest_megahertz_ = std::max(highest_megahertz_, reading->megahertz);
    // Many GPUs work at their power limit all the time, which does no harm while the clock holds steady.
    const bool has_dropped = reading->megahertz < 0.98 * highest_megahertz_;
    if (!reading->is_too_hot && !(reading->is_power_limited && has_dropped)) return false;
    if (retakes_ < most_retakes) {
        ++retakes_;
        return true;
    }
    if (!std::exchange(has_warned_, true))
        remarks_.push_back(
            fmt("The GPU throttled its clock to {} MHz{} because of {}, even after {} samples were taken again. Times "
                "may be high and noisy; let it cool, or lock its clocks lower with nvidia-smi.",
                reading->megahertz, has_dropped ? fmt(" from {}", highest_megahertz_) : "",
                reading->is_too_hot ? "heat or its power supply" : "its power limit", most_retakes));
    return false;
}

std::vector<std::string> ClockThrottling::take_remarks() {
    return std::exchange(remarks_, {});
}

}  // namespace spillway
