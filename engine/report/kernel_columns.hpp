#pragma once

#include <array>

#include "engine/project/kernel_list.hpp"
#include "engine/table/columns.hpp"

namespace spillway {

/// A kernel with the project that names its file.
struct ListedKernel {
    ListedKernel(const Project& owner, const ProjectKernel& kernel)
        : project(owner), file(*kernel.file), sized(*kernel.kernel) {}

    const Project& project;
    const Sizing& file;
    const SizedKernel& sized;
};

/// The columns of a list of kernels, each by the order that it sorts in.
inline constexpr std::array kernel_list_columns{
    KernelOrder::name,   KernelOrder::registers, KernelOrder::spills,  KernelOrder::stack, KernelOrder::shared,
    KernelOrder::block,  KernelOrder::occupancy, KernelOrder::limiter, KernelOrder::fp64,  KernelOrder::div64,
    KernelOrder::narrow, KernelOrder::generic,   KernelOrder::arch,    KernelOrder::file};

[[nodiscard]] const Column& kernel_heading(KernelOrder column);
[[nodiscard]] Cell kernel_cell(const ListedKernel& kernel, KernelOrder column);

/// The keys that 'inspect', 'check' and 'diff' all give a kernel. What a binary does not record is null.
[[nodiscard]] Json kernel_json(const ListedKernel& kernel);

}  // namespace spillway
