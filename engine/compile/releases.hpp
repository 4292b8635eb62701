#pragma once

#include "engine/compile/toolchain.hpp"

namespace spillway {

/// "12.4" for "12.4.131".
[[nodiscard]] std::string release_name(std::string_view version);

/// The first toolkit in the usual places, or beside /usr/local/cuda, whose nvcc is of that release.
[[nodiscard]] std::optional<Toolchain> find_release(std::string_view release);

/// Those in the usual places and beside /usr/local/cuda, each once.
[[nodiscard]] std::vector<Toolchain> installed_toolkits();

}  // namespace spillway
