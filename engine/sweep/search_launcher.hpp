#pragma once

#include <list>

#include "engine/sweep/sweep_plan.hpp"

namespace spillway {

/// Launches a search's points, each against the first sound one that has the same inputs.
class SearchLauncher {
public:
    SearchLauncher(Launcher& launcher, const SweepPlan& sweep_plan, std::stop_token stop)
        : launcher_(launcher), sweep_plan_(sweep_plan), stop_(std::move(stop)) {}

    /// Refuses, with no GPU too, what could not be launched. `best_ms` lets a slow point be dropped after one sample.
    [[nodiscard]] Outcome launch(const Series& series, std::optional<double> best_ms);

    /// Equal for points that would run alike.
    [[nodiscard]] std::string identity_of(const Series& series) const;

private:
    [[nodiscard]] Result<Outcome> try_launch(const Series& series, std::optional<double> best_ms);
    [[nodiscard]] const Series* reference_for(const Series& series) const;

    Launcher& launcher_;
    const SweepPlan& sweep_plan_;
    std::stop_token stop_;
    std::list<Series> references_;
    const Series* prepared_ = nullptr;
};

}  // namespace spillway
