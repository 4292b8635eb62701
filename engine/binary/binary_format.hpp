#pragma once

#include <vector>

#include "engine/system/files.hpp"

namespace spillway {

inline constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";
inline constexpr std::string_view bitcode_magic = "BC\xC0\xDE";  // of an object that LLVM optimizes at link time

/// By its header, for bytes that start with a fatbin, and likewise with an ELF file.
[[nodiscard]] std::uint64_t fatbin_size(std::string_view bytes);
[[nodiscard]] std::uint64_t elf_size(std::string_view bytes);

/// Whether it is a thin archive or LLVM bitcode, which cuobjdump does not read.
[[nodiscard]] bool is_unreadable_binary(const fs::path& path);

/// Whether its first bytes are those of a cubin, a fatbin, an object file, a library or an executable.
[[nodiscard]] bool is_binary(const fs::path& path);

/// Fails if the file is shorter than its headers say. cuobjdump would take it for one with less device code, or none.
[[nodiscard]] Result<> check_not_truncated(const fs::path& binary);

/// The fatbins that a large executable or shared library holds, in runs of a few megabytes. Empty for any other file.
[[nodiscard]] std::vector<std::string_view> fatbin_runs(std::string_view binary);

}  // namespace spillway
