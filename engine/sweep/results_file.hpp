#pragma once

#include "engine/sweep/results.hpp"

namespace spillway {

/// What `sweep --json` prints and a results file holds.
[[nodiscard]] std::string to_json(const Results& results);

[[nodiscard]] Result<Results> parse_results(std::string_view json);
[[nodiscard]] Result<Results> read_results(const fs::path& path);

/// A row for each point. What was not measured is an empty cell.
[[nodiscard]] std::string to_csv(const Results& results);

}  // namespace spillway
