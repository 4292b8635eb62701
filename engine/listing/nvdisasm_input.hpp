#pragma once

#include <optional>
#include <string>

/// Changes to a scratch copy of a cubin, without which nvdisasm gives no live registers, or wrong ones.
namespace spillway {

/// nvdisasm 12.8 and 13.0 refuse a function that has 255 registers, so each of those is said to have 254.
[[nodiscard]] std::string with_register_counts_below_255(std::string cubin);

/// On sm_80 to sm_89, a long loop can be left by a predicated CALL.REL.NOINC of a label. nvdisasm takes that to
/// overwrite registers, and so misses those that are live through the loop. This makes each one a BRA.
[[nodiscard]] std::string with_calls_of_labels_as_branches(std::string cubin, int capability);

/// Before CUDA 13, cubins for sm_90 and older have ELF ABI version 7, and nvdisasm 13 does no flow analysis on those.
/// This gives one the header of version 8. None if it has another version.
[[nodiscard]] std::optional<std::string> with_newer_elf_header(std::string cubin);

}  // namespace spillway
