#pragma once

#include <optional>

#include "engine/launch/check_spec.hpp"
#include "engine/launch/clock_throttling.hpp"
#include "engine/launch/output_check.hpp"
#include "engine/launch/replay.hpp"

namespace spillway {

/// Makes the GPU's context current, which takes a third of a second the first time. Gives its free memory.
[[nodiscard]] Result<std::uint64_t> open_gpu(int device);

/// One workload on one GPU, and the launches made on it. After a fault or a time-out the context cannot be
/// trusted, even if later calls succeed: the process has to be replaced.
class Session {
public:
    [[nodiscard]] static Result<Session> prepare(Preparation preparation);

    [[nodiscard]] Outcome run(const Trial& trial);
    [[nodiscard]] Outcome run(const OriginalTrial& trial);
    [[nodiscard]] Result<RoundTimes> run(const Round& round);
    [[nodiscard]] Result<DataOutcome> run(const DataTrial& trial);
    [[nodiscard]] Result<BoundsOutcome> run(const BoundsTrial& trial);
    [[nodiscard]] Result<Reach> run(const ReachTrial& trial);
    [[nodiscard]] Result<> run(const FirstBlocksTrial& trial);
    [[nodiscard]] Result<Counted> count(const CountingTrial& trial);
    [[nodiscard]] Result<> watch(const WatchedTrial& trial);
    [[nodiscard]] Result<Sampled> sample_stalls(const SamplingTrial& trial);

    /// A buffer's contents after the last launch.
    [[nodiscard]] Result<std::string> read(std::size_t buffer) const;

private:
    /// A kernel that is loaded and has its arguments.
    struct Loaded {
        CUfunction function = nullptr;
        LaunchConfig config;
        std::vector<std::string> arguments;
        int blocks_per_sm = 0;

        [[nodiscard]] Result<> enqueue();
    };

    /// One of the builds of a round.
    struct Candidate {
        Loaded kernel;
        Module module;
        std::vector<double> samples_ms;
    };

    /// The set of data that the buffers are on, where that is not the workload's own.
    struct SecondData {
        DataSet data;
        OutputCheck check;
        DataOutcome outcome;  // of the reference
    };

    Session(Gpu gpu, SupportModule support) : gpu_(std::move(gpu)), support_(std::move(support)) {}

    /// Goes back to the first set of data, too.
    [[nodiscard]] Result<Loaded> load(const Launch& launch);
    [[nodiscard]] Result<Loaded> load_with(const Launch& launch, const std::vector<ArgumentChange>& changes);
    void use_first_data();
    /// A kernel that reads shared or local memory before it writes there must not find the reference's values.
    [[nodiscard]] Result<> launch_without_leftovers(Loaded& kernel, double timeout_seconds);
    [[nodiscard]] Result<SecondData> use_second_data(const DataTrial& trial);
    /// Gives the buffers that did change.
    [[nodiscard]] Result<std::vector<std::size_t>> vary_buffers(const DataSet& data);
    /// After a launch of the reference on a second set of data. Empty if its output will do for a comparison.
    [[nodiscard]] Result<std::string> find_poor_output(const DataSet& data,
                                                       const OutputCheck::Buffers& written_first) const;
    [[nodiscard]] Result<> restore_all() const;
    /// Brings what the kernel wrote to CUDA arrays into their buffers, and checks the guards.
    [[nodiscard]] Result<> finish_launch() const;
    [[nodiscard]] Result<> launch_on_fresh_inputs(Loaded& kernel, double timeout_seconds);
    [[nodiscard]] Result<> load_and_launch(const Launch& launch, double timeout_seconds);
    [[nodiscard]] OutputCheck::Buffers writable();
    [[nodiscard]] Result<OutputCheck::Buffers> written();
    [[nodiscard]] Result<> measure(const Trial& trial, Outcome& outcome);
    [[nodiscard]] Result<> start_replay(Replay replay, Preparation preparation);
    /// A program that repeats its work has the output in memory before the launch, so a kernel that wrote nothing would
    /// pass. This zeroes what the kernel is seen to write again, if the launch then still gives the captured output.
    [[nodiscard]] Result<> clear_outputs(Loaded& kernel, double timeout_seconds);
    [[nodiscard]] Result<bool> clear_output(DeviceBuffer& buffer, Loaded& kernel, double timeout_seconds);

    /// Before a timed launch. A buffer that the program's launch found with its output in it is left so, too.
    [[nodiscard]] Result<> restore_for_timing(const OutputCheck::Buffers& written) const;
    /// One launch on fresh inputs, timed. None if the time is not fit to be a sample.
    [[nodiscard]] Result<std::optional<double>> time_first_launch(Loaded& kernel, const Timing& timing);
    [[nodiscard]] Result<double> time_again(Loaded& kernel, const OutputCheck::Buffers& written, const Timing& timing);
    [[nodiscard]] Result<std::vector<double>> sample(Loaded& kernel, const OutputCheck::Buffers& written,
                                                     const Trial& trial, std::optional<double> checked_ms);
    [[nodiscard]] Result<> restore_variables() const;
    /// Loads it and launches it once, to learn which buffers it changes.
    [[nodiscard]] Result<> enter(const Launch& launch, const Timing& timing, OutputCheck::Buffers& changed);
    [[nodiscard]] Result<> take_turn(Candidate& member, const Timing& timing, const OutputCheck::Buffers& changed);
    /// Whether what was timed since the last call is to be timed again. If so, it has paused for the GPU to recover.
    [[nodiscard]] bool must_retake();
    [[nodiscard]] std::vector<std::string> take_remarks();

    Gpu gpu_;
    std::optional<Replay> replay_;  // the others are in its context
    SupportModule support_;
    std::vector<DeviceBuffer> buffers_;
    std::set<const DeviceBuffer*> cleared_;  // by `clear_outputs`
    std::optional<Launch> reference_;
    std::optional<SecondData> second_;
    std::optional<std::filesystem::path> untried_cupti_;
    std::optional<OutputCheck::Reproduced> reproduced_;
    Module module_;
    std::vector<Candidate> members_;  // kept after the round, as unloading would wait for a kernel that has timed out
    DeviceMemory bounds_list_;        // likewise
    MappedMemory guarded_;
    OutputCheck check_;
    ClockThrottling throttling_;
    std::optional<double> timer_floor_ms_;
    bool has_looked_for_others_ = false;
};

}  // namespace spillway
