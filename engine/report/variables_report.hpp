#pragma once

#include "engine/profile/variables.hpp"
#include "engine/table/json_values.hpp"
#include "engine/table/table.hpp"

namespace spillway {

inline constexpr std::string_view variables_are_inferred =
    "The names are inferred from the source lines that compute each register.";

[[nodiscard]] Table variables_table(const std::vector<VariableUse>& variables);
[[nodiscard]] Json variables_json(const std::vector<VariableUse>& variables);

}  // namespace spillway
