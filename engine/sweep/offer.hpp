#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/sweep/sweep.hpp"
#include "engine/sweep/verdict.hpp"

namespace spillway {

/// A change to the source that was compiled and measured as it is.
struct TriedEdit {
    KernelEdit edit;
    int registers = 0;
    Gain gain;          // over the same variant and block with no cap
    bool pays = false;  // it is faster than that, and no tie
};

/// How to keep the verdict.
struct Offer {
    std::string flags;          // for nvcc; empty if the best point needs none
    std::optional<Dim3> block;  // if the best is another than the experiment's
    std::string kernel;
    std::vector<TriedEdit> edits;  // the fastest first
    std::string problem;           // why there are none

    /// Null if none pays.
    [[nodiscard]] const TriedEdit* best_edit() const {
        return !edits.empty() && edits[0].pays ? edits.data() : nullptr;
    }
};

/// What needs no launch: the flags and the block. None if the verdict is to leave it as it is.
[[nodiscard]] std::optional<Offer> plain_offer(const Results& results);

[[nodiscard]] bool has_edits_to_try(const Results& results);

/// __maxnreg__ and __launch_bounds__ give other code than the flag, so where the best point has a cap, each is
/// written into a copy of the source and raced against it.
[[nodiscard]] Result<Offer> measure_offer(CompilePool& pool, Launcher& launcher, const Results& results, const Gpu& gpu,
                                          const std::stop_token& stop);

/// "__maxnreg__(112) measured 4.4% faster than with no limit (4.1% to 4.7%).", or why no edit is offered.
[[nodiscard]] std::string describe(const Offer& offer);

}  // namespace spillway
