#pragma once

#include "engine/report/review.hpp"

namespace spillway {

/// A forum post, in CommonMark with tables. With no review, it has no section on findings.
[[nodiscard]] std::string markdown_report(const Results& results, const std::vector<Review>& reviews = {});

}  // namespace spillway
