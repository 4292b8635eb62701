#pragma once

#include "engine/experiment/plan.hpp"

/// How an experiment that names a capture takes its launch from that.
namespace spillway {

/// The experiment with this capture, in its text too.
[[nodiscard]] Result<Experiment> with_capture(const Experiment& experiment, const fs::path& capture);

/// Says how the kernel's parameters differ from the captured ones, if they do.
[[nodiscard]] Result<> check_same_parameters(const Capture& capture, const Subject& subject);

/// Adds the captured configuration where [launch] is silent. For another block than the captured one, the grid and the
/// shared memory are guessed from the captured ones.
void add_captured_settings(Settings& settings, const Capture& capture, const Subject& subject,
                           const std::optional<Dim3>& block);

/// Lets expressions use the captured values of the scalar parameters.
void define_captured_values(Scope& scope, const Capture& capture, const Subject& subject);

/// Gives the plan its buffers and arguments. Of [args], only a buffer's `type` and `check` are read.
void bind_capture(Form& form, const Capture& capture, const fs::path& path, const Subject& subject, LaunchPlan& plan);

}  // namespace spillway
