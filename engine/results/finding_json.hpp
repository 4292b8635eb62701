#pragma once

#include "engine/profile/findings.hpp"
#include "engine/table/json_values.hpp"

namespace spillway {

[[nodiscard]] Json finding_json(const Finding& finding);

/// The findings that only a launch can give, from a list of what `finding_json` wrote. It throws as nlohmann::json
/// does.
[[nodiscard]] std::vector<Finding> read_counted_findings(const Json& list);

}  // namespace spillway
