#pragma once

#include <span>

#include "engine/experiment/plan.hpp"
#include "engine/verify/judgement.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

struct DataJudgements {
    Judgement written;
    Judgement second_data;
};

/// Compares launches with the reference on other data than the workload's own. The data are found on first use, by
/// trying which changes the reference can run on.
class DataCheck {
public:
    /// `plan` is the reference's, which takes about `reference_ms`.
    DataCheck(Launcher& launcher, const LaunchPlan& plan, std::optional<double> reference_ms, std::stop_token stop);

    /// The launcher must be prepared, and have its reference. Fails only if it is stopped, or loses its GPU.
    [[nodiscard]] Result<std::vector<DataJudgements>> judge(std::span<const Launch> launches);

private:
    /// A set of data that the reference runs on.
    struct Found {
        Check check = Check::second_data;
        DataSet data;
        DataOutcome outcome;
        std::string preface;                // "With n = 512"
        std::vector<std::size_t> untried;   // buffers
        std::vector<std::size_t> unusable;  // buffers
        std::string why_unusable;           // for the last change that was
        bool needs_captured_grid = false;
    };

    /// `base` with as many of the changes in `more` as the reference can run on.
    [[nodiscard]] Result<Found> find(const DataSet& base, const DataSet& more);
    [[nodiscard]] Result<> find_all();
    [[nodiscard]] Result<> find_wider(const Found& values, const std::vector<std::size_t>& kept);
    [[nodiscard]] Result<> find_repeats(const Found& values);
    /// Other data can keep a kernel from ever ending.
    [[nodiscard]] double reference_timeout_seconds() const;
    [[nodiscard]] Result<Judgement> compare(const Found& found, const Launch& launch);
    [[nodiscard]] Result<> check_alive() const;
    [[nodiscard]] std::string names_of(const std::vector<std::size_t>& buffers) const;

    Launcher& launcher_;
    const LaunchPlan& plan_;
    double reference_ms_;
    std::stop_token stop_;
    std::vector<Found> sets_;
    std::optional<DataJudgements> at_best_;  // what a launch gets that agrees on every set
};

}  // namespace spillway
