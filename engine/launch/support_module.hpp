#pragma once

#include <functional>

#include "engine/launch/driver.hpp"
#include "engine/launch/spec.hpp"
#include "engine/launch/support_kernels.hpp"

namespace spillway {

struct Timed {
    double ms = 0;
    bool includes_host = false;  // the stream did not stay held, as when the driver has work to do before a launch
};

/// The support kernels, loaded: they time a launch and compare buffers.
class SupportModule {
public:
    [[nodiscard]] static Result<SupportModule> create(const Gpu& gpu, const std::string& support_cubin);

    /// Milliseconds on the GPU for what `enqueue_kernel` queues. The stream is held until both events and the
    /// kernel are in it, so the time that the host takes to launch is left out.
    [[nodiscard]] Result<Timed> time(const std::function<Result<>()>& enqueue_kernel, const Timing& timing) const;
    /// What `time` reads for a kernel that does nothing. Every sample has about that much in it.
    [[nodiscard]] Result<double> measure_floor() const;

    /// Integers must be equal. A float may be off by `tolerance` times the sum of its own size and the buffer's mean
    /// size; the mean keeps sums that cancel to nearly nothing from failing.
    [[nodiscard]] Result<Tally> compare(const Buffer& buffer, CUdeviceptr got, CUdeviceptr want,
                                        std::optional<double> tolerance) const;
    [[nodiscard]] Result<bool> identical(CUdeviceptr a, CUdeviceptr b, std::uint64_t bytes) const;

private:
    [[nodiscard]] Result<Tally> compare_run(const Buffer& buffer, Run run, CUdeviceptr got, CUdeviceptr want,
                                            double tolerance, double typical) const;

    struct Release {
        void operator()(CUevent event) const { driver().cuEventDestroy(event); }
        void operator()(int* host) const { driver().cuMemFreeHost(host); }
    };

    Module module_;
    CUfunction hold_ = nullptr;
    CUfunction nothing_ = nullptr;
    CUfunction evict_ = nullptr;
    CUfunction compare_ = nullptr;
    LaunchConfig whole_gpu_;
    DeviceMemory eviction_;
    std::uint64_t eviction_bytes_ = 0;
    DeviceMemory tally_;
    std::unique_ptr<int, Release> released_;
    std::unique_ptr<CUevent_st, Release> start_;
    std::unique_ptr<CUevent_st, Release> stop_;
};

}  // namespace spillway
