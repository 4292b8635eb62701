#include "engine/project/project_diff.hpp"

#include <algorithm>
#include <climits>
#include <set>

#include "engine/base/text.hpp"
#include "engine/project/identity.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

/// How much worse each figure got; 0 where the two cannot be compared.
struct Growth {
    int spills = 0;
    std::int64_t local_bytes = 0;
    int registers = 0;
    int shared_bytes = 0;
};

Growth growth_of(const KernelChange& change) {
    if (change.before.kernel == nullptr) {
        const Footprint& now = change.after.kernel->footprint;
        return {now.spill_amount().value_or(0), now.local_bytes.value_or(0)};
    }
    if (change.after.kernel == nullptr) return {};
    const SizedKernel& then = *change.before.kernel;
    const SizedKernel& now = *change.after.kernel;
    const auto difference = [&](std::optional<int> Footprint::* figure) {
        return now.footprint.*figure && then.footprint.*figure ? *(now.footprint.*figure) - *(then.footprint.*figure)
                                                               : 0;
    };
    const auto local_of = [](const SizedKernel& sized) -> std::int64_t {
        return sized.resources.unbounded_stack
                   ? INT_MAX
                   : sized.footprint.local_bytes.value_or(sized.resources.total_frame().stack_bytes);
    };
    const auto shared_of = [](const SizedKernel& sized) {
        return sized.resources.shared_bytes - sized.reserved_shared_bytes;
    };
    return {difference(&Footprint::spill_bytes) + difference(&Footprint::spill_instructions),
            local_of(now) - local_of(then), now.footprint.registers - then.footprint.registers,
            shared_of(now) - shared_of(then)};
}

/// With no local memory a kernel cannot spill, whatever its binary records.
std::optional<bool> spills(const Footprint& footprint) {
    if (footprint.spill_amount()) return footprint.spill_amount() > 0;
    return footprint.local_bytes == 0 ? std::optional(false) : std::nullopt;
}

std::optional<KernelChange> change_between(const ProjectKernel& before, const ProjectKernel& after) {
    const Footprint& then = before.kernel->footprint;
    const Footprint& now = after.kernel->footprint;
    KernelChange change{.before = before,
                        .after = after,
                        .occupancy = now.occupancy,
                        .began_to_spill = spills(then) == false && spills(now) == true,
                        .stopped_spilling = spills(then) == true && spills(now) == false};
    if (then.occupancy && now.occupancy)
        change.occupancy = comparable_occupancy(*after.kernel, then, after.file->options.arch).first.fraction;
    const auto [more_spills, more_local, more_registers, more_shared] = growth_of(change);
    const double gain = change.occupancy_gain();
    if (change.began_to_spill || more_spills > 0 || more_local > 0 || gain < 0) return change;
    const bool is_better = change.stopped_spilling || more_spills < 0 || more_local < 0 || gain > 0;
    if (!is_better && more_registers == 0 && more_shared == 0) {
        change.trend = Trend::code_differs;
        return before.kernel->code_hash != after.kernel->code_hash ? std::optional(change) : std::nullopt;
    }
    if (is_better || std::pair(more_registers, more_shared) < std::pair(0, 0)) change.trend = Trend::better;
    return change;
}

struct FiledKernel {
    ProjectKernel kernel;
    std::string file;  // from its project's root
    std::string stable;

    [[nodiscard]] const Footprint& footprint() const { return kernel.kernel->footprint; }
};

std::vector<FiledKernel> entries_of(const Project& project, const std::set<std::string>& broken) {
    std::vector<FiledKernel> entries;
    for (const ProjectKernel& each : kernels_of(project))
        if (std::string file = project.name_of(*each.file); !broken.contains(file))
            entries.push_back({each, std::move(file), stable_signature(each.kernel->footprint.signature)});
    return entries;
}

}  // namespace

double KernelChange::occupancy_gain() const {
    const auto then = before.kernel != nullptr ? before.kernel->footprint.occupancy : std::nullopt;
    return then && occupancy ? *occupancy - *then : 0;
}

ProjectDiff diff_projects(const Project& before, const Project& after) {
    std::set<std::string> broken;
    for (const Project* project : {&before, &after})
        for (const Sizing& sizing : project->files)
            if (!sizing.succeeded || (!sizing.is_sized && !sizing.compile_commands.empty()))
                broken.insert(project->name_of(sizing));
    const auto old_entries = entries_of(before, broken);
    const auto new_entries = entries_of(after, broken);
    using Kernels = Pairing<FiledKernel, FiledKernel>;
    Kernels kernels;
    for (const FiledKernel& entry : old_entries) kernels.gone.push_back(&entry);
    for (const FiledKernel& entry : new_entries) kernels.added.push_back(&entry);
    const auto capability_of = [](const FiledKernel& each) {
        return std::to_string(each.kernel.file->options.arch.capability);
    };
    pair_same_kernels(kernels,
                      [](const FiledKernel& each) { return each.kernel.file->options.arch.name() + each.file; });
    pair_same_kernels(kernels, [&](const FiledKernel& each) { return capability_of(each) + " " + each.file; });
    pair_same_kernels(kernels, capability_of);
    kernels.pair_by([&](const FiledKernel& each) { return capability_of(each) + without_parameters(each.stable); },
                    Kernels::Ties::skip);

    if (before.asked_archs.size() == 1 && after.asked_archs.size() == 1 && before.asked_archs != after.asked_archs)
        pair_same_kernels(kernels, [](const FiledKernel& each) { return each.file; });

    ProjectDiff diff;
    for (const auto& [then, now] : kernels.pairs) {
        const auto change = change_between(then->kernel, now->kernel);
        if (change) diff.changes.push_back(*change);
        if (!change) ++diff.unchanged;
    }
    for (const FiledKernel* entry : kernels.added)
        diff.changes.push_back(
            {.trend = Trend::added, .after = entry->kernel, .occupancy = entry->kernel.kernel->footprint.occupancy});
    for (const FiledKernel* entry : kernels.gone)
        diff.changes.push_back({.trend = Trend::removed, .before = entry->kernel});
    std::ranges::stable_sort(diff.changes, {}, [](const KernelChange& change) {
        const Growth growth = growth_of(change);
        return std::tuple(change.trend, !change.began_to_spill, change.occupancy_gain(), -growth.spills,
                          -growth.local_bytes, -growth.registers, -growth.shared_bytes);
    });
    return diff;
}

}  // namespace spillway
