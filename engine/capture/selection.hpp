#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/device/launch_config.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {

/// Which launch of a program to capture.
struct Selection {
    std::vector<std::string> patterns;  // a kernel must match one; with none, any does
    std::optional<std::uint64_t> skip;  // launches to pass over first
    bool takes_longest = false;         // the match with the most GPU time, and not the first
};

/// The best of its patterns'.
[[nodiscard]] Match match_of(const Selection& selection, const std::string& symbol);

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

    [[nodiscard]] std::uint64_t launches() const { return std::max(direct_launches + graph_launches, timed_launches); }
    /// With `more` launches to come, and those not yet timed, taken at the mean. None if none is timed.
    [[nodiscard]] std::optional<double> expected_ns(std::uint64_t more = 0) const;
    /// Adds another process's, or one launch's.
    void add(const KernelUse& other);
};

/// A launch that has been captured, or why it could not be. It may yet lose to another.
struct CaptureAttempt {
    std::string symbol;
    std::uint64_t launch_index = 0;
    std::int64_t started_ns = 0;  // by the system's clock, which orders those of several processes
    std::string file;             // empty if it failed
    std::string problem;
    std::vector<std::uint64_t> repeats_ns;  // of the next launches with the same configuration and arguments
};

/// Decides in one run of a program which launches to capture. The kernel with the most time is known only at the end,
/// and a launch must be captured before it runs. So each kernel's first launch is captured, and kept if the kernel then
/// leads; and one more is captured once the kernel is about to lead.
class LaunchChooser {
public:
    explicit LaunchChooser(Selection selection) : selection_(std::move(selection)) {}

    /// `kernel` does not count the launch yet. `leader_ns` is the most expected time of any that matches.
    [[nodiscard]] bool wants(Match match, const KernelUse& kernel, double leader_ns,
                             const std::vector<CaptureAttempt>& attempts) const;
    /// After the launch, which `kernel` counts.
    [[nodiscard]] bool keeps(const KernelUse& kernel, double leader_ns) const;
    void count(Match match, bool was_captured);

private:
    struct Progress {
        std::uint64_t launches = 0;
        bool is_done = false;
    };

    Selection selection_;
    Progress exact_;
    Progress partial_;
};

/// The attempt that the selection asks for, given the whole program's kernels with the longest first. Null if none is.
[[nodiscard]] const CaptureAttempt* chosen_attempt(const Selection& selection, const std::vector<KernelUse>& kernels,
                                                   const std::vector<CaptureAttempt>& attempts);

/// Those that match best, in their order.
[[nodiscard]] std::vector<KernelUse> matching_kernels(const Selection& selection, std::vector<KernelUse> kernels);

}  // namespace spillway
