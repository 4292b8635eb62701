#pragma once

#include "engine/compile/build.hpp"
#include "engine/device/occupancy.hpp"
#include "engine/experiment/capture_summary.hpp"
#include "engine/experiment/form.hpp"
#include "engine/launch/check_spec.hpp"

namespace spillway {

/// What one launch does, as the experiment file declares it. Rates are these over the time.
struct Work {
    std::optional<double> flops;
    std::optional<double> bytes;
    std::optional<double> items;
    bool operator==(const Work&) const = default;
};

struct LaunchPlan {
    Workload workload;
    Call call;
    std::optional<Call> setup;
    std::optional<Call> reference;
    Timing timing;
    std::optional<double> tolerance;
    bool checks_variants = true;  // whether its output must be that of the other variants
    Work work;
    std::optional<CaptureSummary> capture;
    bool matches_cache = false;  // `timing.cache` is to be the one in which the capture takes the program's time
    std::vector<ArgumentChange> other_arguments;  // of a capture, for a second set of data
};

/// The kernel to plan for.
struct Subject {
    const Build& build;
    const Kernel& kernel;
    const Outline& outline;
    const Interface* interface = nullptr;  // without it only the block and its shared memory are planned
    std::optional<std::uint64_t> free_memory_bytes;
    std::optional<int> multiprocessors;

    /// Null without an interface, or if that lacks the kernel.
    [[nodiscard]] const Signature* signature() const;
};

struct Planning {
    std::vector<Field> fields;
    std::optional<LaunchConfig> config;  // its block and shared memory hold, whatever else is wrong
    Result<LaunchPlan> plan;
};

/// Adds, the weakest first: scalar variables and arguments, the defines, and [values].
void define_settings(Scope& scope, const Settings& settings, const std::vector<Define>& defines);

/// Evaluates the experiment for one kernel, and guesses what it leaves out.
[[nodiscard]] Planning plan_launch(const Experiment& experiment, const Subject& subject);

/// "launch.block = 256", for each field that was guessed.
[[nodiscard]] std::vector<std::string> guesses_in(const std::vector<Field>& fields);

/// No more than an int holds.
[[nodiscard]] int threads_in(const Dim3& block);
[[nodiscard]] BlockDemand demand_of(const Resources& resources, const LaunchConfig& config);
[[nodiscard]] std::optional<Occupancy> occupancy_of(const Arch& arch, const Resources& resources,
                                                    const LaunchConfig& config);

}  // namespace spillway
