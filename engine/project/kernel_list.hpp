#pragma once

#include "engine/project/project.hpp"

/// A project's kernels as one list, to filter, sort and group.
namespace spillway {

/// It lasts as long as its project.
struct ProjectKernel {
    const Sizing* file = nullptr;
    const SizedKernel* kernel = nullptr;
    bool operator==(const ProjectKernel&) const = default;
};

[[nodiscard]] std::vector<ProjectKernel> kernels_of(const Project& project);

enum class KernelOrder {
    spills,
    name,
    registers,
    stack,
    shared,
    block,
    occupancy,
    limiter,
    fp64,
    div64,
    narrow,
    generic,
    arch,
    file
};

/// The one that this column counts, if it counts one.
[[nodiscard]] std::optional<SlowPath> slow_path_of(KernelOrder order);

/// Rising, except that the most spills come first, and then the most local memory.
void sort_kernels(std::vector<ProjectKernel>& kernels, KernelOrder order, bool is_reversed = false);

struct KernelFilter {
    std::string words;  // each is in the kernel's name or its file's, in either case
    std::optional<Arch> arch;
    std::optional<std::pair<int, double>> registers_and_occupancy;
};

[[nodiscard]] std::vector<ProjectKernel> kernels_of(const Project& project, const KernelFilter& filter);

/// The instances of a template, or the overloads and architectures of a kernel.
struct KernelGroup {
    std::string name;
    std::vector<ProjectKernel> kernels;
};

/// Takes the kernels of libraries such as CUB out of a list that also has others, and gives them.
[[nodiscard]] std::vector<ProjectKernel> take_library_kernels(std::vector<ProjectKernel>& kernels);

/// The groups are in the order of their first kernels. Those of libraries come last, as one group.
[[nodiscard]] std::vector<KernelGroup> group_kernels(std::vector<ProjectKernel> kernels);

/// The kernels that have one register count and one occupancy.
struct KernelSpot {
    int registers = 0;
    double occupancy = 0;
    std::size_t count = 0;
    std::size_t spilling = 0;
};

[[nodiscard]] std::vector<KernelSpot> spots_of(const std::vector<ProjectKernel>& kernels);

}  // namespace spillway
