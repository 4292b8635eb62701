#pragma once

#include <optional>

#include "engine/launch/output_check.hpp"

namespace spillway {

/// Makes the GPU's context current, which takes a third of a second the first time. Gives its free memory.
[[nodiscard]] Result<std::uint64_t> open_gpu(int device);

/// One workload on one GPU, and the launches made on it. After a fault or a time-out the context cannot be
/// trusted, even if later calls succeed: the process has to be replaced.
class Session {
public:
    [[nodiscard]] static Result<Session> prepare(Preparation preparation);

    [[nodiscard]] Outcome run(const Trial& trial);
    [[nodiscard]] Result<Counted> count(const CountingTrial& trial);
    [[nodiscard]] Result<> watch(const WatchedTrial& trial);

    /// A buffer's contents after the last launch.
    [[nodiscard]] Result<std::string> read(std::size_t buffer) const;

private:
    /// A kernel that is loaded and has its arguments.
    struct Loaded {
        CUfunction function = nullptr;
        Shape shape;
        std::vector<std::string> arguments;
        int blocks_per_sm = 0;

        [[nodiscard]] Result<> enqueue();
    };

    Session(Gpu gpu, Instruments instruments) : gpu_(std::move(gpu)), instruments_(std::move(instruments)) {}

    [[nodiscard]] Result<Loaded> load(const Launch& launch);
    [[nodiscard]] Result<> launch_on_fresh_inputs(Loaded& kernel, double timeout_seconds);
    [[nodiscard]] Result<> load_and_launch(const Launch& launch, double timeout_seconds);
    [[nodiscard]] OutputCheck::Buffers writable();
    [[nodiscard]] Result<OutputCheck::Buffers> written();
    [[nodiscard]] Result<> measure(const Trial& trial, Outcome& outcome);
    [[nodiscard]] Result<std::vector<double>> sample(Loaded& kernel, const OutputCheck::Buffers& written,
                                                     const Timing& timing);

    Gpu gpu_;
    Instruments instruments_;
    std::vector<DeviceBuffer> buffers_;
    Module module_;
    OutputCheck check_;
};

}  // namespace spillway
