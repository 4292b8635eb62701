#pragma once

#include <optional>
#include <string>
#include <vector>

namespace spillway {

struct ClockReading {
    int megahertz = 0;  // of the multiprocessors
    bool is_power_limited = false;
    bool is_too_hot = false;  // or braked by the hardware
};

/// Decides which samples to take again because the GPU had slowed its clock. It asks for few, and then warns.
class ClockThrottling {
public:
    static constexpr int most_retakes = 8;

    /// For a reading made just after a sample; none if the clock is not known.
    [[nodiscard]] bool asks_for_retake(const std::optional<ClockReading>& reading);

    /// The warning is given once.
    [[nodiscard]] std::vector<std::string> take_remarks();

private:
    int highest_megahertz_ = 0;
    int retakes_ = 0;
    bool has_warned_ = false;
    std::vector<std::string> remarks_;
};

}  // namespace spillway
