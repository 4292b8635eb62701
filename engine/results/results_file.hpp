#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/results/results.hpp"

namespace spillway {

/// What `sweep --json` prints and a results file holds.
[[nodiscard]] std::string to_json(const Results& results);

[[nodiscard]] Result<Results> parse_results(std::string_view json);
[[nodiscard]] Result<Results> read_results(const fs::path& path);

/// Its `capture`.
[[nodiscard]] nlohmann::ordered_json replay_json(const ReplayedCapture& replayed);

}  // namespace spillway
