#pragma once

#include <filesystem>
#include <memory>

#include "engine/base/result.hpp"

namespace spillway {

/// Has CUPTI record when each kernel starts and ends, for as long as it lives. That is how a capture times a program's
/// kernels too. A process can have one at a time.
class CuptiTimer {
public:
    [[nodiscard]] static Result<std::unique_ptr<CuptiTimer>> start(const std::filesystem::path& library);

    CuptiTimer() = default;
    CuptiTimer(const CuptiTimer&) = delete;
    CuptiTimer& operator=(const CuptiTimer&) = delete;
    ~CuptiTimer();

    /// The time of the kernel that was launched last. The GPU must be idle.
    [[nodiscard]] Result<double> last_kernel_ms();
};

}  // namespace spillway
