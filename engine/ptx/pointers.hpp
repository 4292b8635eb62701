#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/ptx/module.hpp"

namespace spillway {

/// For each of a kernel's parameters: none if it is not an address, and otherwise the PTX type that is read or written
/// through it, which is empty if nothing shows it. PTX itself declares most pointers as plain 64-bit integers.
[[nodiscard]] std::vector<std::optional<std::string>> pointee_types(const PtxFunction& kernel, std::string_view body);

}  // namespace spillway
