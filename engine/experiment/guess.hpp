#pragma once

#include "engine/experiment/plan.hpp"

namespace spillway {

/// Adds a guess, marked as one, for each setting that a launch needs and `settings` lacks. It goes by the file's own
/// launch, the names and types of the parameters, the launch bounds, and how the kernel uses its indices. Guessed sizes
/// are halved `halvings` times. Returns whether any size was guessed.
bool add_guesses(Settings& settings, const Subject& subject, Scope scope, const std::optional<Dim3>& block,
                 int halvings);

/// The source's constants, and over them the template arguments in the kernel's name.
[[nodiscard]] Scope constants_in(const Outline& outline, const std::string& kernel);

/// The same, and the defines over those.
[[nodiscard]] Scope constants_of(const Subject& subject);

/// Whether a block twice as long on that axis seems to cover twice as much of the problem.
[[nodiscard]] bool grid_follows_block(const Subject& subject, int axis);

}  // namespace spillway
