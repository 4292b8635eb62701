#pragma once

#include "engine/capture/capture.hpp"
#include "engine/launch/driver.hpp"

namespace spillway {

/// Gives the current context the limits of a captured launch's, and runs launches on as many multiprocessors, for as
/// long as it lives.
class CapturedContext {
public:
    [[nodiscard]] static Result<std::unique_ptr<CapturedContext>> enter(const Capture& capture, int device);

    CapturedContext() = default;
    CapturedContext(const CapturedContext&) = delete;
    CapturedContext& operator=(const CapturedContext&) = delete;
    ~CapturedContext();

private:
    [[nodiscard]] Result<> enter_green_context(int multiprocessors, int device);

    CUcontext primary_ = nullptr;
    CUgreenCtx green_ = nullptr;
    std::size_t usual_persisting_bytes_ = 0;
};

}  // namespace spillway
