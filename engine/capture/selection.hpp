#pragma once

#include <span>

#include "engine/capture/capture.hpp"
#include "engine/capture/kernel_use.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {

inline constexpr int max_top_kernels = 50;

/// Which launches of a program to capture.
struct Selection {
    std::vector<std::string> patterns;  // a kernel must match one; with none, any does
    std::optional<std::uint64_t> skip;  // launches to pass over first
    bool takes_longest = false;         // the matches with the most GPU time, and not the first
    std::size_t kernels = 1;
    std::size_t launches = 1;  // of each, at most

    /// Recording may wait for a kernel that the user has named for as long as it runs.
    [[nodiscard]] bool names_kernel() const { return patterns.size() == 1 && kernels == 1; }
};

/// The best of its patterns'.
[[nodiscard]] Match match_of(const Selection& selection, const std::string& symbol);

/// A launch that recording has begun on. With neither a file nor a problem it was dropped, or the program ended.
struct CaptureAttempt {
    std::string symbol;
    std::uint64_t launch_index = 0;
    std::int64_t started_ns = 0;  // by the system's clock, which orders those of several processes
    std::string file;
    std::string problem;
    std::vector<std::uint64_t> repeats_ns;  // of the next launches with the same configuration and arguments
    std::optional<std::uint64_t> time_ns;
    std::uint64_t group_key = 0;
    std::uint64_t shape_key = 0;
};

/// A launch that is about to run.
struct OfferedLaunch {
    Match match = Match::none;
    std::uint64_t index = 0;        // among its kernel's
    std::uint64_t match_index = 0;  // among those of all kernels that match as well
    std::uint64_t group_key = 0;
    std::uint64_t shape_key = 0;
    bool is_autotuning = false;
};

/// How the run stands.
struct Standing {
    double least_ns = 0;  // the expected time of the last kernel that would be taken if the program ended now
    double recording_seconds = 0;
    double program_seconds = 0;  // without those
};

/// Decides in one run of a program which launches to capture. The kernels with the most time are known only at the end,
/// and a launch must be captured before it runs. So each kernel's first launch is captured, and later ones once the
/// kernel is near the lead.
class LaunchChooser {
public:
    explicit LaunchChooser(Selection selection) : selection_(std::move(selection)) {}

    /// Gives its `match_index`.
    std::uint64_t count(Match match);
    /// `kernel` counts the launch already. The `attempts` are that kernel's.
    [[nodiscard]] bool wants(const OfferedLaunch& launch, const KernelUse& kernel,
                             std::span<const CaptureAttempt> attempts, const Standing& standing) const;
    void note_attempt(Match match);
    /// Whether a launch that has run is worth writing to the disk.
    [[nodiscard]] bool keeps(const KernelUse& kernel, std::uint64_t memory_bytes, const Standing& standing) const;

private:
    struct Progress {
        std::uint64_t launches = 0;
        bool is_done = false;
    };

    [[nodiscard]] bool wants_another(const OfferedLaunch& launch, std::span<const CaptureAttempt> attempts) const;

    Selection selection_;
    Progress exact_;
    Progress partial_;
};

/// Those that match best, in their order.
[[nodiscard]] std::vector<KernelUse> matching_kernels(const Selection& selection, std::vector<KernelUse> kernels);

/// The kernels that the selection asks for, the one that matters most first.
[[nodiscard]] std::vector<KernelUse> chosen_kernels(const Selection& selection, const std::vector<KernelUse>& kernels,
                                                    const std::vector<CaptureAttempt>& attempts);

/// The attempts with a file that stand best for a kernel's launches. They differ in shape if they can.
[[nodiscard]] std::vector<CaptureAttempt> chosen_attempts(const Selection& selection, const KernelUse& kernel,
                                                          std::vector<CaptureAttempt> attempts);

/// Divides the kernel's time among the attempts: each group's goes to the one that is most like it.
[[nodiscard]] std::vector<std::uint64_t> represented_ns(const KernelUse& kernel,
                                                        std::span<const CaptureAttempt> chosen);

}  // namespace spillway
