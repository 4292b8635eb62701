#pragma once

#include <vector>

#include "engine/system/files.hpp"

namespace spillway {

/// Whether its first bytes are those of a cubin, a fatbin, an object file, a library or an executable.
[[nodiscard]] bool is_binary(const fs::path& path);

/// Fails if the file is shorter than its headers say. cuobjdump would take it for one with less device code, or none.
[[nodiscard]] Result<> check_not_truncated(const fs::path& binary);

/// The fatbins that a large executable or shared library holds, in runs of a few megabytes. Empty for any other file.
[[nodiscard]] std::vector<std::string_view> fatbin_runs(std::string_view binary);

}  // namespace spillway
