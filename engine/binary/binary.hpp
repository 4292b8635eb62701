#pragma once

#include "engine/binary/cubin_usage.hpp"
#include "engine/binary/cuobjdump.hpp"
#include "engine/binary/fatbins.hpp"

namespace spillway {

struct KernelName {
    std::string symbol;
    std::string signature;
};

struct BinaryKernel {
    std::size_t name = 0;  // its place among the binary's names, which its architectures share
    int cubin = 0;         // the ordinal
    CubinUsage usage;
};

struct BinaryArch {
    Arch arch;
    std::vector<BinaryKernel> kernels;
};

/// The kernels of a cubin, or of all the cubins in a file.
struct Binary {
    bool has_device_code = false;  // if only PTX
    std::vector<KernelName> names;
    std::vector<BinaryArch> archs;  // in rising order
    DeviceCode code;
};

/// Reads the file, unless the cache has it; nothing in it is loaded or run. With a `capability`, others may be missing.
[[nodiscard]] Result<Binary> read_binary(const Toolchain& toolchain, const fs::path& path,
                                         std::optional<int> capability, const std::stop_token& stop = {});

/// The bytes of some cubins of one architecture, in the order of `ordinals`.
[[nodiscard]] Result<std::vector<std::string>> cubins_of(const Toolchain& toolchain, const fs::path& path,
                                                         const Arch& arch, const std::vector<int>& ordinals,
                                                         const std::stop_token& stop = {});

}  // namespace spillway
