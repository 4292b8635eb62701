#pragma once

#include "engine/profile/time_profile.hpp"
#include "engine/results/json.hpp"

namespace spillway {

/// A point's `profile`.
[[nodiscard]] Json time_profile_json(const TimeProfile& profile);
/// Throws if it is damaged, as the rest of the results reader does.
[[nodiscard]] TimeProfile read_time_profile(const Json& object);

}  // namespace spillway
