#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/base/result.hpp"
#include "engine/system/files.hpp"

namespace spillway {

/// Where the parts of a CUDA toolkit are. An empty path is a part that was not found.
struct Toolchain {
    fs::path root;
    fs::path nvrtc;
    fs::path nvcc;
    fs::path host_compiler;  // that came with the toolkit; otherwise nvcc finds the system's
    fs::path nvdisasm;       // may be another toolkit's
    std::vector<fs::path> include_folders;
    fs::path ptxas;
    fs::path nvlink;
    fs::path device_runtime;  // libcudadevrt.a
    /// Searched last by nvcc. A conda toolkit's host compiler sees neither the system's headers nor conda's own.
    std::vector<fs::path> fallback_folders;
    fs::path cupti;      // may be another toolkit's
    fs::path cuobjdump;  // may be another toolkit's
};

/// The toolkit at `chosen` or SPILLWAY_TOOLKIT, or else the first of the usual places that has a compiler.
[[nodiscard]] Result<Toolchain> find_toolchain(const fs::path& chosen = {});

/// What the toolkit's programs say of themselves.
struct ToolVersions {
    std::string nvrtc;  // empty if it is missing or does not load
    std::string nvcc;
    std::string nvdisasm;
    std::string nvrtc_problem;
    std::vector<int> capabilities;  // that the compiler can target
};

/// Finds "13.0.88" in the banner of a tool or of its PTX.
[[nodiscard]] std::string version_in_banner(std::string_view banner);

}  // namespace spillway
