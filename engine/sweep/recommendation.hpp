#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/experiment/editing.hpp"
#include "engine/results/verdict.hpp"
#include "engine/sweep/sweep.hpp"

namespace spillway {

/// A change to the source that was compiled and measured as it is.
struct TriedEdit {
    KernelEdit edit;
    int registers = 0;
    Gain gain;          // over the same variant and block as built
    bool pays = false;  // it is faster than that, and no tie
};

/// How to keep the verdict.
struct Recommendation {
    std::string flags;          // for nvcc; empty if the best point needs none
    std::optional<Dim3> block;  // if the best is another than the experiment's
    std::string kernel;
    std::vector<TriedEdit> edits;  // the fastest first
    std::string problem;           // why there are none
    std::string variant;           // whose block is meant
    std::vector<Edit> settings;    // a search's defines and template arguments, for the experiment file

    /// Null if none pays.
    [[nodiscard]] const TriedEdit* best_edit() const {
        return !edits.empty() && edits[0].pays ? edits.data() : nullptr;
    }
};

/// What needs no launch: the flags and the block. None if the verdict is to leave it as it is.
[[nodiscard]] std::optional<Recommendation> recommendation_for(const Results& results);

[[nodiscard]] bool has_edits_to_try(const Results& results);

/// __maxnreg__ and __launch_bounds__ give other code than the flag, so where the best point has a cap, each is
/// written into a copy of the source and timed against it.
[[nodiscard]] Result<Recommendation> measure_recommendation(CompilePool& pool, Launcher& launcher,
                                                            const Results& results, const Gpu& gpu,
                                                            const std::stop_token& stop);

/// What Apply writes.
struct Application {
    std::optional<EditedHeader> file;  // the source or a header, with its new text
    std::vector<Edit> settings;        // of the experiment file
};

/// `experiment` is the one that was swept, perhaps laid out anew.
[[nodiscard]] Result<Application> application_of(const Recommendation& recommendation, const Results& results,
                                                 const Experiment& experiment);

/// Writes that into the files of the job that was swept, unless any has changed since. Gives their paths.
[[nodiscard]] Result<std::vector<std::string>> apply_to_files(const Recommendation& recommendation,
                                                              const Results& results, Job job);

/// "__maxnreg__(112) and block 128"; empty if there is nothing to write.
[[nodiscard]] std::string changes_in(const Recommendation& recommendation);

/// "__maxnreg__(112) measured 4.4% faster than with no limit (4.1% to 4.7%).", or why no edit is recommended.
[[nodiscard]] std::string describe(const Recommendation& recommendation);

}  // namespace spillway
