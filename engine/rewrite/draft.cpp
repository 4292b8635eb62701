#include "engine/rewrite/draft.hpp"

#include <cmath>

#include "engine/base/text.hpp"
#include "engine/device/launch_resources.hpp"
#include "engine/rewrite/wrapper.hpp"
#include "engine/syntax/constants.hpp"

namespace spillway {

namespace {

/// __launch_bounds__ where the block is known, as that is what people write and every toolkit has it.
SourceEdit register_attribute(const PatchDraft& draft, const KernelSyntax& kernel, const ObservedLaunches& observed) {
    const auto blocks_of = [&](int threads) {
        const auto fitting = occupancy_of(observed.capability, BlockDemand{threads, *draft.register_limit});
        return std::max(fitting.value_or(Occupancy{}).blocks_per_sm, 1);
    };
    if (const SyntaxNode own = kernel.definition[Syntax::launch_bounds]; !own.children().empty())
        return replace(own, fmt("__launch_bounds__({}, {})", own.children().front().text(),
                                blocks_of(observed.launch_bound.value_or(observed.most_threads))));
    return insert_before(kernel.name(), draft.most_threads ? fmt("__launch_bounds__({}, {}) ", *draft.most_threads,
                                                                 blocks_of(*draft.most_threads))
                                                           : fmt("__maxnreg__({}) ", *draft.register_limit));
}

}  // namespace

PatchDraft empty_draft(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    PatchDraft draft{.instance = observed.instance};
    if (!kernel.are_all_sites_known()) return draft;
    Constants constants(kernel);
    double most = 0;
    for (const LaunchSite& site : kernel.sites) {
        const auto block = constants.sizes_of(site.block);
        most = std::max(most, block ? block->volume() : HUGE_VAL);
    }
    if (most >= observed.most_threads && most <= max_block_threads) draft.most_threads = static_cast<int>(most);
    return draft;
}

Result<std::vector<SourceEdit>> edits_for(const PatchDraft& draft, const KernelSyntax& kernel,
                                          const ObservedLaunches& observed) {
    const SyntaxNode whole = with_prefixes(kernel.definition);
    std::string comments;
    for (const std::string& comment : draft.comments) comments += fmt("// {}\n{}", comment, whole.indent());
    std::vector<SourceEdit> head;
    if (!comments.empty()) head.push_back(insert_before(whole, comments));
    if (draft.register_limit) head.push_back(register_attribute(draft, kernel, observed));
    std::ranges::copy(draft.parameter_edits, std::back_inserter(head));

    const bool needs_wrapper = draft.coarsening > 1 || draft.fast_path != FastPath{};
    std::vector edits = needs_wrapper ? wrapper_edits(draft, kernel, observed, head) : head;
    std::ranges::copy(draft.edits, std::back_inserter(edits));
    if (have_conflict(edits)) return fail(ErrorKind::failed, "Two of its edits change the same text.");
    return edits;
}

LaunchConfig config_for(const PatchDraft& draft, LaunchConfig config) {
    if (draft.reshape) draft.reshape(config);
    config.grid.x = (config.grid.x + draft.coarsening - 1) / draft.coarsening;
    config.shared_bytes += draft.padding_bytes;
    return config;
}

}  // namespace spillway
