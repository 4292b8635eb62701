#pragma once

#include "engine/sweep/sweep.hpp"

namespace spillway {

/// Whether the sweep was cancelled, cut off or killed before its end, and so could go on.
[[nodiscard]] bool can_resume(const Results& results);

/// The request that finishes `earlier`: its points, options and timing take the place of the request's own. The
/// source, the experiment and the kind of GPU must be the same. A search that has ended goes on if the
/// request has a larger budget.
[[nodiscard]] Result<SweepRequest> resuming(SweepRequest request, std::shared_ptr<const Results> earlier);

/// In place of those that the axes would give.
[[nodiscard]] std::vector<Configuration> programs_in(const Results& earlier);
[[nodiscard]] std::vector<Configuration> points_in(const Results& earlier, const Configuration& series);

/// What the earlier sweep found for this point, if it launched the very same code.
[[nodiscard]] std::optional<Outcome> outcome_in(const Results& earlier, const Point& point);

/// A copy of results that are still coming in, as they would be if the sweep were cancelled now.
[[nodiscard]] Results cut_short(Results results, const std::string& cause = "Cancelled.");

}  // namespace spillway
