#pragma once

#include <functional>

#include "engine/launch/cupti_timer.hpp"
#include "engine/launch/driver.hpp"
#include "engine/launch/leniency.hpp"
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
    [[nodiscard]] Result<> flush_l2() const;
    /// From now on `time` gives what CUPTI records for the kernel, if CUPTI works here. Otherwise nothing changes.
    void try_cupti(const std::filesystem::path& library);
    /// Frees CUPTI for the program counter sampler.
    void stop_cupti() { cupti_.reset(); }
    [[nodiscard]] Timer timer() const { return cupti_ ? Timer::cupti : Timer::events; }
    /// What `time` reads for a kernel that does nothing. Every sample has about that much in it.
    [[nodiscard]] Result<double> measure_floor() const;

    /// Integers must be equal. A float may be off by `tolerance` times the sum of its own size and the buffer's mean
    /// size; the mean keeps sums that cancel to nearly nothing from failing. With an `input`, the mean is of the
    /// numbers that differ from that: a captured buffer can run on into unrelated memory.
    [[nodiscard]] Result<Tally> compare(const Buffer& buffer, CUdeviceptr got, CUdeviceptr want, Tolerance tolerance,
                                        CUdeviceptr input = 0) const;

    /// Whether the two have the same elements, in any order.
    [[nodiscard]] Result<bool> are_permutations(const Buffer& buffer, CUdeviceptr a, CUdeviceptr b) const;
    /// The same for any order of the pairs that the elements make with those of `other`, which has as many.
    [[nodiscard]] Result<std::uint64_t> checksum(const Buffer& buffer, CUdeviceptr contents, const Buffer& other,
                                                 CUdeviceptr others_contents) const;

    /// Zeroes each byte of `data` whose byte in `marks` is not zero.
    [[nodiscard]] Result<> clear_where(CUdeviceptr data, CUdeviceptr marks, std::uint64_t bytes) const;

    [[nodiscard]] Result<Tally> survey(const Buffer& buffer, Run run, CUdeviceptr contents) const;
    /// Writes one run of each element to `to`, which may be `from` unless they are shuffled. Words that lie among
    /// `pointers` stay as they are.
    [[nodiscard]] Result<> rewrite(const Buffer& buffer, Run run, Rewriting how, CUdeviceptr to, CUdeviceptr from,
                                   double typical, std::uint64_t seed, AddressRange pointers) const;
    /// Overwrites what earlier kernels have left in shared and local memory, which the next would find there.
    [[nodiscard]] Result<> overwrite_leftovers() const;
    /// Adds `distance` to each aligned word of the memory that lies among `pointers`.
    [[nodiscard]] Result<> move_pointers(AddressRange memory, AddressRange pointers, std::uint64_t distance) const;

    [[nodiscard]] Result<bool> identical(CUdeviceptr a, CUdeviceptr b, std::uint64_t bytes) const;

private:
    [[nodiscard]] Result<Tally> compare_run(const Buffer& buffer, Run run, CUdeviceptr got, CUdeviceptr want,
                                            CUdeviceptr input, double tolerance, double typical) const;
    /// Launches a kernel whose last parameter, which `arguments` lacks, is a tally.
    [[nodiscard]] Result<Tally> tally_with(CUfunction kernel, std::vector<void*> arguments) const;

    struct Release {
        void operator()(CUevent event) const { driver().cuEventDestroy(event); }
        void operator()(int* host) const { driver().cuMemFreeHost(host); }
    };

    Module module_;
    CUfunction hold_ = nullptr;
    CUfunction nothing_ = nullptr;
    CUfunction evict_ = nullptr;
    CUfunction compare_ = nullptr;
    CUfunction checksum_ = nullptr;
    CUfunction clear_where_ = nullptr;
    CUfunction survey_ = nullptr;
    CUfunction rewrite_ = nullptr;
    CUfunction move_pointers_ = nullptr;
    CUfunction fill_shared_ = nullptr;
    CUfunction fill_local_ = nullptr;
    int max_shared_bytes_ = 0;
    std::unique_ptr<CuptiTimer> cupti_;
    LaunchConfig whole_gpu_;
    DeviceMemory eviction_;
    std::uint64_t eviction_bytes_ = 0;
    DeviceMemory tally_;
    std::unique_ptr<int, Release> released_;
    std::unique_ptr<CUevent_st, Release> start_;
    std::unique_ptr<CUevent_st, Release> stop_;
};

}  // namespace spillway
