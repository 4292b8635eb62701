#include "engine/project/kernel_list.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <ranges>
#include <unordered_map>

#include "engine/base/text.hpp"
#include "engine/job/kernel_source.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {

std::vector<ProjectKernel> kernels_of(const Project& project) {
    return kernels_of(project, {});
}

std::vector<ProjectKernel> kernels_of(const Project& project, const KernelFilter& filter) {
    const std::string words = lower_case(filter.words);
    std::vector<ProjectKernel> kernels;
    for (const Sizing& file : project.files) {
        if (filter.arch && file.options.arch != filter.arch) continue;
        auto wanted = split(words, ' ');
        std::erase_if(
            wanted, [name = lower_case(project.name_of(file))](std::string_view word) { return name.contains(word); });
        for (const SizedKernel& kernel : file.kernels) {
            const Footprint& used = kernel.footprint;
            if (const auto& spot = filter.registers_and_occupancy;
                spot && (used.registers != spot->first || used.occupancy != spot->second))
                continue;
            const std::string name = wanted.empty() ? "" : lower_case(used.name);
            if (std::ranges::all_of(wanted, [&](std::string_view word) { return name.contains(word); }))
                kernels.push_back({&file, &kernel});
        }
    }
    return kernels;
}

std::optional<SlowPath> slow_path_of(KernelOrder order) {
    if (order < KernelOrder::fp64 || order > KernelOrder::generic) return std::nullopt;
    return static_cast<SlowPath>(std::to_underlying(order) - std::to_underlying(KernelOrder::fp64));
}

void sort_kernels(std::vector<ProjectKernel>& kernels, KernelOrder order, bool is_reversed) {
    const auto sort_by = [&](const auto& key_of) {
        std::ranges::stable_sort(kernels, [&](const ProjectKernel& a, const ProjectKernel& b) {
            return is_reversed ? key_of(b) < key_of(a) : key_of(a) < key_of(b);
        });
    };
    const auto stack_of = [](const ProjectKernel& each) {
        return each.kernel->resources.unbounded_stack ? INT_MAX : each.kernel->footprint.local_bytes.value_or(0);
    };
    using Each = const ProjectKernel&;
    switch (order) {
        case KernelOrder::spills:
            return sort_by([&](Each each) {
                return std::pair(-each.kernel->footprint.spill_amount().value_or(0), -stack_of(each));
            });
        case KernelOrder::name: return sort_by([](Each each) { return std::string_view(each.kernel->footprint.name); });
        case KernelOrder::registers: return sort_by([](Each each) { return each.kernel->footprint.registers; });
        case KernelOrder::stack: return sort_by(stack_of);
        case KernelOrder::shared: return sort_by([](Each each) { return each.kernel->resources.shared_bytes; });
        case KernelOrder::block: return sort_by([](Each each) { return each.kernel->footprint.block; });
        case KernelOrder::occupancy: return sort_by([](Each each) { return each.kernel->footprint.occupancy; });
        case KernelOrder::limiter:
            return sort_by([](Each each) {
                const auto& occupancy = each.kernel->occupancy;
                return occupancy && !occupancy->limiters.empty() ? std::optional(occupancy->limiters.front())
                                                                 : std::nullopt;
            });
        case KernelOrder::fp64:
        case KernelOrder::div64:
        case KernelOrder::narrow:
        case KernelOrder::generic:
            return sort_by([path = slow_path_of(order).value_or(SlowPath::fp64)](Each each) {
                return -each.kernel->slow_paths.value_or(SlowPathCounts{})[path];
            });
        case KernelOrder::arch: return sort_by([](Each each) { return std::tie(each.file->options.arch); });
        case KernelOrder::file: return sort_by([](Each each) { return std::string_view(each.file->file.native()); });
    }
}

std::vector<ProjectKernel> take_library_kernels(std::vector<ProjectKernel>& kernels) {
    const auto libraries = std::ranges::stable_partition(
        kernels, [](const ProjectKernel& each) { return !is_library_name(each.kernel->footprint.name); });
    if (libraries.size() == kernels.size()) return {};
    std::vector taken(libraries.begin(), libraries.end());
    kernels.resize(kernels.size() - taken.size());
    return taken;
}

std::vector<KernelGroup> group_kernels(std::vector<ProjectKernel> kernels) {
    std::vector libraries = take_library_kernels(kernels);
    std::vector<KernelGroup> groups;
    std::unordered_map<std::string, std::size_t> places;
    for (const ProjectKernel& each : kernels) {
        const auto [place, is_new] =
            places.try_emplace(without_template_arguments(each.kernel->footprint.name), groups.size());
        if (is_new) groups.push_back({place->first});
        groups[place->second].kernels.push_back(each);
    }
    if (!libraries.empty()) groups.push_back({"Library kernels", std::move(libraries)});
    return groups;
}

std::vector<KernelSpot> spots_of(const std::vector<ProjectKernel>& kernels) {
    std::map<std::pair<int, double>, KernelSpot> spots;
    for (const auto& [file, kernel] : kernels) {
        const Footprint& used = kernel->footprint;
        if (!used.occupancy) continue;
        KernelSpot& spot =
            spots.try_emplace({used.registers, *used.occupancy}, used.registers, *used.occupancy).first->second;
        ++spot.count;
        spot.spilling += used.spill_amount() > 0 ? 1 : 0;
    }
    const auto values = std::views::values(spots);
    return {values.begin(), values.end()};
}

}  // namespace spillway
