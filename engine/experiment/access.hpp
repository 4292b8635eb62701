#pragma once

#include "engine/experiment/form.hpp"
#include "engine/launch/spec.hpp"

/// Parameters that reach a buffer by something other than its address.
namespace spillway {

enum class AccessKind { address, texture, surface, tensor_map, pointers };

/// Whether it has the key `kind`, and that is not one of its members.
[[nodiscard]] bool names_its_kind(const Settings& settings, const Member& parameter);

/// By the parameter's type, or by its `kind` key where the type is plain bytes or an integer.
[[nodiscard]] AccessKind access_kind_of(Form& form, const Member& parameter);

/// The buffer, without its contents. It has no runs if the file does not describe it, and then the form says why.
[[nodiscard]] Buffer read_accessed_buffer(Form& form, const Member& parameter, AccessKind kind);

}  // namespace spillway
