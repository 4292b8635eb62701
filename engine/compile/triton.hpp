#pragma once

#include <optional>

#include "engine/system/files.hpp"

/// What Triton's cache keeps beside each kernel's PTX and cubin.
namespace spillway {

[[nodiscard]] fs::path triton_metadata_path(const fs::path& code);

/// The dynamic shared memory that Triton launches the kernel in that file with. None if it is not in a Triton cache.
[[nodiscard]] std::optional<int> triton_shared_bytes(const fs::path& code);

}  // namespace spillway
