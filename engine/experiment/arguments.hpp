#pragma once

#include "engine/experiment/form.hpp"
#include "engine/launch/spec.hpp"

/// Turns [args] and [variables] into bytes and buffers, by the types that the compiler gave.
namespace spillway {

/// Kernels that name the same pointer share its buffer, which is how a set-up kernel fills another's input.
[[nodiscard]] std::vector<Argument> bind_arguments(Form& form, const Signature& signature, Workload& workload);

void bind_variables(Form& form, const std::vector<Variable>& variables, Workload& workload);

/// Lets the file hold arguments for this kernel while another is being launched.
void allow_arguments(Form& form, const Signature& signature);

}  // namespace spillway
