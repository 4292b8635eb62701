#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "engine/compile/build.hpp"

/// Facts read from a cubin, which is an ELF file.
namespace spillway {

/// From sm_90 on, ptxas no longer reports constant memory, so it is taken from the sizes of the banks.
void set_constant_bytes(std::string_view cubin, std::vector<Kernel>& kernels);

[[nodiscard]] std::optional<std::size_t> symbol_index(std::string_view cubin, std::string_view symbol);

/// The functions and variables that it defines for other files.
[[nodiscard]] std::set<std::string> exported_symbols(std::string_view cubin);

struct CubinVariable {
    std::string symbol;
    bool is_constant = false;
};

/// Its __device__ and __constant__ variables. The compiler's own are left out, and so are those that the loader fills
/// with addresses, which hold only in one process.
[[nodiscard]] std::vector<CubinVariable> variables_in(std::string_view cubin);

/// The functions that have a section of their own. Other callees are in their kernel's.
[[nodiscard]] std::set<std::string, std::less<>> functions_with_sections(std::string_view cubin);

/// Whether the kernel was compiled for a cluster size, as by __cluster_dims__.
[[nodiscard]] bool has_cluster_size(std::string_view cubin, std::string_view symbol);

/// The kernel's own instructions; empty if the cubin does not have it.
[[nodiscard]] std::string_view instructions_of(std::string_view cubin, std::string_view symbol);

/// Whether it has to be linked before it can be loaded.
[[nodiscard]] bool is_relocatable(std::string_view cubin);

/// The kernel's instructions, data and resources. Builds with equal ones run alike, although their cubins differ
/// in the options that they record.
[[nodiscard]] std::string code_identity(std::string_view cubin, const Kernel& kernel);

/// The instructions of a kernel that ptxas marked as a spill or a refill.
[[nodiscard]] std::set<unsigned> spill_addresses(std::string_view cubin, std::string_view symbol);

}  // namespace spillway
