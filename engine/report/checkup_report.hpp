#pragma once

#include "engine/job/doctor.hpp"
#include "engine/table/json_values.hpp"

namespace spillway {

[[nodiscard]] Json checkups_json(const std::vector<Checkup>& checkups);
/// Each remedy has a line of its own.
[[nodiscard]] std::string checkups_text(const std::vector<Checkup>& checkups);

}  // namespace spillway
