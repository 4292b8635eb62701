#pragma once

#include "engine/profile/time_profile.hpp"
#include "engine/results/json.hpp"

namespace spillway {

/// `time_share`, `stalls` and the shares that are charged to causes; all null for none.
[[nodiscard]] Json time_share_json(const std::optional<TimeShare>& share);

/// A point's `profile`.
[[nodiscard]] Json time_profile_json(const TimeProfile& profile);
/// Throws if it is damaged, as the rest of the results reader does.
[[nodiscard]] TimeProfile read_time_profile(const Json& object);

}  // namespace spillway
