#pragma once

#include "engine/job/inspection.hpp"
#include "engine/profile/findings.hpp"
#include "engine/profile/issue_cycles.hpp"
#include "engine/results/results.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

/// All that launches have told of one build's kernel.
struct KernelProfile {
    Result<Counts> counts;
    Result<TimeProfile> time;
    std::optional<double> time_ms;  // known also where sampling is not allowed
    std::optional<IssueCycles> issue_cycles;

    [[nodiscard]] static KernelProfile failed(const Error& error) {
        return {std::unexpected(error), std::unexpected(error)};
    }
};

enum class WithCounts { no, yes };

/// Times the job's kernel, samples it, and counts each source line with an instrumented launch. It fails only if the
/// kernel cannot be launched at all.
[[nodiscard]] Result<KernelProfile> profile_job(CompilePool& pool, Launcher& launcher, const Job& job, const Gpu& gpu,
                                                const std::stop_token& stop, WithCounts with_counts = WithCounts::yes);

/// What is known of one source line.
struct LineProfile {
    Location location;
    std::optional<LineCounts> counts;
    std::optional<TimeShare> time;
    std::optional<double> issue_cycles;

    /// Takes in code that was inlined at this line.
    LineProfile& operator+=(const LineProfile& more);
};

/// In the order of the source.
[[nodiscard]] std::vector<LineProfile> lines_of(const KernelProfile& profile);

/// The findings on what is inspected. `counts` and `time` must be of that very build.
[[nodiscard]] std::vector<Finding> findings_on(const Inspection& inspection, const Gpu* gpu, const Counts* counts,
                                               const TimeProfile* time, std::optional<MeasuredStep> step);

}  // namespace spillway
