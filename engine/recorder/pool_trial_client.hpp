#pragma once

#include "engine/capture/pools.hpp"
#include "engine/recorder/libraries.hpp"

namespace spillway::recorder {

/// Has Spillway try a launch on parts of its memory pools, through the files that recorder_files.hpp names.
class PoolTrialClient {
public:
    /// With no device, as under MPS, it tries nothing.
    PoolTrialClient(std::string stem, std::optional<CUdevice> device, std::uint64_t timeout_ms, std::string_view cubin)
        : stem_(std::move(stem)), device_(device), timeout_ms_(timeout_ms), cubin_(cubin) {}
    PoolTrialClient(const PoolTrialClient&) = delete;
    ~PoolTrialClient();

    /// It must not outlive this.
    [[nodiscard]] PoolTester tester();

private:
    void start_worker();
    [[nodiscard]] PoolTrialAnswer run(const PoolTrials& trials);
    [[nodiscard]] std::string path_of(const char* ending) const;
    [[nodiscard]] std::string capture_path() const { return stem_ + ".pools"; }

    std::string stem_;
    std::optional<CUdevice> device_;
    std::uint64_t timeout_ms_;
    std::string_view cubin_;
    int round_ = 0;
    bool has_worker_ = false;
};

}  // namespace spillway::recorder
