#pragma once

#include <functional>
#include <stop_token>

#include "engine/compile/toolchain.hpp"
#include "engine/device/arch.hpp"

namespace spillway {

/// Which of a binary's cubins one is.
struct CubinId {
    Arch arch;
    int ordinal = 0;  // among those of its architecture
    bool operator==(const CubinId&) const = default;
};

/// Gives false once it has had enough.
using CubinReader = std::function<bool(const CubinId& id, std::string_view cubin)>;

/// Has cuobjdump unpack the binary, and hands over each cubin in turn while it does; with a `capability`, perhaps only
/// those that have it. Gives false if the file has no device code of any kind.
[[nodiscard]] Result<bool> read_cubins(const Toolchain& toolchain, const fs::path& binary,
                                       std::optional<int> capability, const CubinReader& read,
                                       const std::stop_token& stop);

/// PTX in a binary, which the driver assembles on a GPU that the binary has no SASS for.
struct EmbeddedPtx {
    std::string text;
    std::string ptxas_options;
};

/// That of one fatbin, given as its bytes, in its order.
[[nodiscard]] Result<std::vector<EmbeddedPtx>> read_embedded_ptx(const Toolchain& toolchain, std::string_view fatbin,
                                                                 const std::stop_token& stop);

/// Whether a cubin in that fatbin has a kernel. One that device linking adds to every program has none.
[[nodiscard]] Result<bool> has_kernels(const Toolchain& toolchain, std::string_view fatbin,
                                       const std::stop_token& stop);

}  // namespace spillway
