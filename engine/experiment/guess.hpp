#pragma once

#include "engine/experiment/plan.hpp"

namespace spillway {

/// Adds a guess, marked as one, for each setting that a launch needs and `settings` lacks. It goes by the names and
/// types of the parameters, the launch bounds, and how the kernel uses its indices.
/// Guessed sizes are halved `halvings` times. Returns whether any size was guessed.
bool add_guesses(Settings& settings, const Subject& subject, Scope scope, const std::optional<Dim3>& block,
                 int halvings);

}  // namespace spillway
