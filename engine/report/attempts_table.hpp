#pragma once

#include "engine/results/attempts.hpp"
#include "engine/table/table.hpp"

namespace spillway {

/// The newest first.
[[nodiscard]] Table attempts_table(const std::vector<StoredAttempt>& attempts);
/// Whether the attempts are getting faster.
[[nodiscard]] std::string describe_progress(const std::vector<StoredAttempt>& attempts);

}  // namespace spillway
