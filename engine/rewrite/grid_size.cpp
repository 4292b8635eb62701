#include "engine/base/text.hpp"
#include "engine/rewrite/rewrite.hpp"
#include "engine/rewrite/size_text.hpp"
#include "engine/rewrite/thread_use.hpp"

namespace spillway {

Rewrites grid_size_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    const LaunchConfig& first = observed.recorded.front();
    if (kernel.sites.empty() || first.cluster || blocks_cooperate(kernel) || !has_only_grid_stride_loop(kernel))
        return {};
    Constants constants(kernel);
    Rewrite rewrite{RewriteKind::grid_size, kernel.location_of(kernel.sites.front().call),
                    "A grid-stride loop works with any grid, and this one keeps the multiprocessors busier.",
                    "Nothing but the start and the step of the grid-stride loop depends on the size of the grid."};
    const auto add = [&](std::uint32_t times, std::uint32_t over) {
        std::vector<SourceEdit> edits;
        for (const LaunchSite& site : kernel.sites) {
            auto grid = size_text_of(site.grid, constants);
            if (!grid) return;
            grid->front() =
                over == 1 ? fmt("{} * {}", grid->front(), times) : fmt("({} + {}) / {}", grid->front(), over - 1, over);
            edits.push_back(replace(site.grid, launch_size_text(*grid)));
        }
        rewrite.values.push_back({over == 1 ? fmt("grid × {}", times) : fmt("grid ÷ {}", over), [=](PatchDraft& draft) {
                                      std::ranges::copy(edits, std::back_inserter(draft.edits));
                                      draft.reshape = [=](LaunchConfig& config) {
                                          config.grid.x = ((config.grid.x * times) + over - 1) / over;
                                      };
                                  }});
    };
    constexpr double plenty_per_multiprocessor = 128;
    const double per_multiprocessor = first.grid.volume() / std::max(observed.multiprocessors, 1);
    for (const std::uint32_t factor : {4U, 2U, 8U, 32U}) {
        if (per_multiprocessor * factor <= plenty_per_multiprocessor) add(factor, 1);
        if (per_multiprocessor / factor >= 2) add(1, factor);
    }
    return {rewrite};
}

}  // namespace spillway
