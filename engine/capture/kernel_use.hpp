#pragma once

#include "engine/base/names.hpp"
#include "engine/capture/launch_summary.hpp"

namespace spillway {

/// One launch, or several that followed each other closely. Times leave out what recording took.
struct TimeSpan {
    std::uint64_t start_ns = 0;
    std::uint64_t end_ns = 0;
    std::uint64_t busy_ns = 0;
};

enum class KernelPhase { steady, start_up, autotuning };
inline constexpr auto phase_names = make_names<KernelPhase>(
    {{KernelPhase::steady, "steady"}, {KernelPhase::start_up, "start-up"}, {KernelPhase::autotuning, "autotuning"}});

/// What a program did with one kernel.
struct KernelUse {
    std::string symbol;
    std::uint64_t direct_launches = 0;  // by calls of the driver
    std::uint64_t graph_launches = 0;
    std::uint64_t timed_launches = 0;  // of either kind
    std::uint64_t total_ns = 0;        // of those
    // Of its longest launch:
    std::uint64_t longest_ns = 0;
    LaunchConfig config;
    int registers = 0;
    int static_shared_bytes = 0;
    int capability = 0;
    // Of all its launches:
    std::uint64_t autotuning_launches = 0;
    std::vector<TimeSpan> spans;
    LaunchSummary summary;                    // empty where the kernels are only listed
    KernelPhase phase = KernelPhase::steady;  // see `mark_phases`

    [[nodiscard]] std::uint64_t launches() const { return std::max(direct_launches + graph_launches, timed_launches); }
    /// With `more` launches to come, and those not yet timed, taken at the mean. An autotuner's launches count for a
    /// hundredth. None if none is timed.
    [[nodiscard]] std::optional<double> expected_ns(std::uint64_t more = 0) const;
    /// Whether it has so few launches that it may turn out to be part of the program's start-up.
    [[nodiscard]] bool is_rare() const;
    /// What it is ranked by for recording: the expected time, or a tenth of that for start-up.
    [[nodiscard]] double rank_ns() const;
    /// Adds another process's.
    void add(const KernelUse& other);
    void add_span(TimeSpan span);
};

inline constexpr double start_up_weight = 0.1;

/// Whether it is one of the kernels with which XLA and PyTorch delay, fill and compare while they time other kernels.
[[nodiscard]] bool is_autotuners_own(std::string_view symbol);

/// A kernel is start-up if it is launched once or twice, before another that is launched ten times or more.
void mark_phases(std::vector<KernelUse>& kernels);

}  // namespace spillway
