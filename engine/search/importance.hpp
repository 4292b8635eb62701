#pragma once

#include "engine/search/space.hpp"

namespace spillway {

/// For each parameter, its share of the speed that the model expects to lose when one parameter of a good combination
/// is changed. Only `space.parameters` is used. Empty with too few observations to tell.
[[nodiscard]] std::vector<double> importance_of(const Space& space, std::vector<Observation> observations);

}  // namespace spillway
