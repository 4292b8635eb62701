#pragma once

#include "engine/check/baseline.hpp"
#include "engine/check/exclusions.hpp"
#include "engine/project/kernel_list.hpp"

namespace spillway {

/// What the kernels are held to.
struct Requirements {
    Limits limits;
    fs::path limits_file;
    LimitsFile entries;  // its limits go over `limits`
    std::optional<Baselines> baselines;

    [[nodiscard]] bool has_limit() const { return limits.has_any() || !entries.limits.empty(); }
};

enum class Rule {
    max_regs,
    max_local,
    min_occupancy,
    max_slow_path,
    cannot_launch,
    baseline_regs,
    baseline_local,
    baseline_spills,
    baseline_occupancy,
    baseline_kernels,  // new, renamed or gone
    baseline_build,    // another compiler, other options or another file
    coverage,          // something was guessed, or an entry matches nothing
    not_judged,
};
inline constexpr auto rule_names = make_names<Rule>({{Rule::max_regs, "max-regs"},
                                                     {Rule::max_local, "max-local"},
                                                     {Rule::min_occupancy, "min-occupancy"},
                                                     {Rule::max_slow_path, "max-slow-path"},
                                                     {Rule::cannot_launch, "cannot-launch"},
                                                     {Rule::baseline_regs, "baseline-regs"},
                                                     {Rule::baseline_local, "baseline-local"},
                                                     {Rule::baseline_spills, "baseline-spills"},
                                                     {Rule::baseline_occupancy, "baseline-occupancy"},
                                                     {Rule::baseline_kernels, "baseline-kernels"},
                                                     {Rule::baseline_build, "baseline-build"},
                                                     {Rule::coverage, "coverage"},
                                                     {Rule::not_judged, "not-judged"}});

/// An error fails the check; a warning or a note does not.
struct CheckMessage {
    Rule rule = Rule::coverage;
    Diagnostic diagnostic;
    std::string kernel;                   // empty if it is about the file
    std::optional<double> value;          // none also where it is unknown or unbounded
    std::optional<double> limit;          // or the baseline's figure
    ProjectKernel subject;                // the file that it is about, and the kernel; either may be null
    std::optional<NotJudged> not_judged;  // if it is an error because a figure is not known
};

/// The project must outlive the messages. Fails only if the baseline has none of its architectures.
[[nodiscard]] Result<std::vector<CheckMessage>> check_project(const Project& project, const Requirements& requirements,
                                                              const std::vector<Excluded>& excluded = {});

/// The project's, and what only the check finds that it cannot judge.
[[nodiscard]] std::vector<NotJudged> not_judged_in(const Project& project, const std::vector<CheckMessage>& messages);

[[nodiscard]] bool passes(const Project& project, const std::vector<CheckMessage>& messages);
[[nodiscard]] std::size_t count_errors(const std::vector<CheckMessage>& messages);

/// "file:line: error: message [max-regs]".
[[nodiscard]] std::string to_string(const CheckMessage& message);

}  // namespace spillway
