#include "engine/base/text.hpp"
#include "engine/device/occupancy.hpp"
#include "engine/rewrite/rewrite.hpp"

namespace spillway {

Rewrites occupancy_padding_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    const auto has_none = [](const LaunchSite& site) { return !site.shared_bytes || site.shared_bytes.text() == "0"; };
    // Another instance may have more static shared memory, and then no room for the padding.
    const bool may_lack_room = !kernel.template_parameters().empty() && kernel.uses({"__shared__"});
    if (kernel.sites.empty() || may_lack_room || !std::ranges::all_of(kernel.sites, has_none)) return {};
    const auto blocks_with = [&](int padding) {
        const BlockDemand demand{static_cast<int>(observed.recorded.front().block.volume()), observed.registers,
                                 observed.static_shared_bytes + padding};
        return occupancy_of(observed.capability, demand).value_or(Occupancy{}).blocks_per_sm;
    };
    Rewrite rewrite{RewriteKind::occupancy_padding, kernel.location_of(kernel.sites.front().call),
                    "Unused shared memory keeps fewer blocks resident, so they compete less for the caches."};
    constexpr int kib = 1024;
    constexpr int most_without_opting_in = 48 * kib;
    int padding = 0;
    for (const double fraction : {0.75, 0.5, 0.25}) {
        do padding += kib;
        while (padding < most_without_opting_in && blocks_with(padding) > fraction * blocks_with(0));
        if (padding + observed.static_shared_bytes >= most_without_opting_in) break;
        std::vector<SourceEdit> edits;
        edits.reserve(kernel.sites.size());
        const std::string text = fmt("{} /* unused; lowers the occupancy */", padding);
        for (const LaunchSite& site : kernel.sites)
            edits.push_back(site.shared_bytes ? replace(site.shared_bytes, text)
                                              : insert_after(site.block, ", " + text));
        rewrite.values.push_back({fmt("{} KiB of shared memory padding", padding / kib), [=](PatchDraft& draft) {
                                      std::ranges::copy(edits, std::back_inserter(draft.edits));
                                      draft.padding_bytes = padding;
                                  }});
    }
    return {rewrite};
}

}  // namespace spillway
