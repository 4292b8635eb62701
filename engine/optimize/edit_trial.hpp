#pragma once

#include "engine/optimize/recorded_launches.hpp"

namespace spillway {

enum class EditVerdict { faster, slower, no_clear_difference, wrong, does_not_compile, not_checked };
inline constexpr auto edit_verdict_names =
    make_names<EditVerdict>({{EditVerdict::faster, "faster"},
                             {EditVerdict::slower, "slower"},
                             {EditVerdict::no_clear_difference, "no_clear_difference"},
                             {EditVerdict::wrong, "wrong"},
                             {EditVerdict::does_not_compile, "does_not_compile"},
                             {EditVerdict::not_checked, "not_checked"}});

struct EditOutcome {
    EditVerdict verdict = EditVerdict::not_checked;
    std::string reason;                   // if it did not pass
    std::vector<Diagnostic> diagnostics;  // if it does not compile
    std::optional<double> speedup;        // over all launches, each counting by its share of the time
    std::vector<double> launch_speedups;
    std::vector<std::string> remarks;
    std::optional<Results> original;  // as an attempt, on the first launch
    Results attempt;
    bool is_first = false;  // to be measured against this original
};

/// Checks and times edits of a kernel against its source as written, on each recorded launch. It keeps the original's
/// measurements and the launcher's buffers from one edit to the next.
class EditTrial {
public:
    EditTrial(CompilePool& pool, Launcher& launcher, Job original, Result<Gpu> gpu);

    /// Whether it may be used for this job too.
    [[nodiscard]] bool is_for(const Job& job) const;

    /// An error means that the original cannot be compiled or measured, or that `stop` was requested. After one, make a
    /// new trial.
    [[nodiscard]] Result<EditOutcome> try_source(const Source& edited, const std::stop_token& stop);

private:
    [[nodiscard]] Result<> measure_original();
    [[nodiscard]] Result<> compare(const BuiltCandidate& candidate, EditOutcome& outcome);
    [[nodiscard]] std::string files_state() const;

    CompilePool& pool_;
    Launcher& launcher_;
    Job original_;
    Result<Gpu> gpu_;
    std::string files_state_ = files_state();
    std::stop_source stop_;
    std::vector<std::string> remarks_;
    std::vector<RecordedLaunch> launches_;
    std::deque<CandidateMeasurer> measurers_;  // one for each launch
};

}  // namespace spillway
