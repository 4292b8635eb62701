#pragma once

#include "engine/optimize/optimization.hpp"
#include "engine/report/review.hpp"

namespace spillway::gui {

// The reviews' lines must be those of the results' source. With no review, a report has no section on findings.

/// One page that needs no other file and no script. It draws charts, so it must run on the application's thread.
[[nodiscard]] std::string html_report(const Results& results, const std::vector<Review>& reviews = {});

[[nodiscard]] std::string html_report(const Optimization& optimization);

}  // namespace spillway::gui
