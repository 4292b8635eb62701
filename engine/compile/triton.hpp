#pragma once

#include <optional>
#include <vector>

#include "engine/system/files.hpp"

/// What Triton's cache keeps beside each kernel's PTX and cubin.
namespace spillway {

[[nodiscard]] fs::path triton_metadata_path(const fs::path& code);

/// The dynamic shared memory that Triton launches the kernel in that file with. None if it is not in a Triton cache.
[[nodiscard]] std::optional<int> triton_shared_bytes(const fs::path& code);

/// "4 warps, 3 stages, 32 KiB shared", with any constants that are recorded. Empty if it is not in a Triton cache.
[[nodiscard]] std::string describe_triton_entry(const fs::path& code);

/// The cubins in Triton's cache whose line information names the script.
[[nodiscard]] std::vector<fs::path> triton_entries_of(const fs::path& script);

}  // namespace spillway
