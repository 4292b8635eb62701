#include "engine/check/exclusions.hpp"

#include <algorithm>

namespace spillway {

std::vector<Excluded> apply_exclusions(Project& project, const std::vector<Selector>& entries) {
    std::vector<Excluded> excluded;
    const auto take = [&](Excluded what, const SizedKernel* kernel, const Sizing& sizing) {
        const auto entry = std::ranges::find_if(entries, [&](const Selector& each) {
            return kernel != nullptr ? each.matches(sizing, *kernel)
                                     : each.matches(what.file, what.arch, "", what.kernel);
        });
        if (entry == entries.end()) return false;
        what.entry_line = entry->line;
        excluded.push_back(std::move(what));
        return true;
    };
    if (entries.empty()) return excluded;
    for (Sizing& sizing : project.files) {
        const auto arch = sizing.has_arch() ? std::optional(sizing.options.arch) : std::nullopt;
        if (!sizing.succeeded && take({sizing.file, arch}, nullptr, sizing))
            sizing = {.file = sizing.file, .options = sizing.options, .succeeded = true, .is_sized = false};
        std::erase_if(sizing.not_judged, [&](const NotJudged& each) {
            return take({each.file, each.arch, each.kernel}, nullptr, sizing);
        });
        for (SizedKernel& kernel : std::exchange(sizing.kernels, {}))
            if (take({sizing.file, arch, kernel.footprint.name}, &kernel, sizing))
                sizing.other_kernels.push_back(std::move(kernel.footprint.signature));
            else
                sizing.kernels.push_back(std::move(kernel));
    }
    return excluded;
}

}  // namespace spillway
