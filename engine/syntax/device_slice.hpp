#pragma once

#include "engine/syntax/kernel_syntax.hpp"
#include "engine/syntax/source_edit.hpp"

namespace spillway {

/// Which system headers stay.
enum class KeptHeaders {
    cuda,        // for NVRTC
    cuda_and_c,  // with the small ones for numbers and types, for nvcc
};

/// Edits that delete what the kernel does not need: host code, other kernels and most system headers. What is left
/// compiles many times as quickly as the whole file, if it compiles.
[[nodiscard]] std::vector<SourceEdit> device_slice(const KernelSyntax& kernel, std::string_view instance,
                                                   KeptHeaders kept);

/// The slice's edits, and those of `edits` that it does not delete.
[[nodiscard]] std::vector<SourceEdit> within_slice(std::vector<SourceEdit> slice, std::span<const SourceEdit> edits);

}  // namespace spillway
