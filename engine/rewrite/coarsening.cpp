#include "engine/base/text.hpp"
#include "engine/rewrite/rewrite.hpp"
#include "engine/rewrite/size_text.hpp"
#include "engine/rewrite/thread_use.hpp"
#include "engine/rewrite/wrapper.hpp"

namespace spillway {

namespace {

bool can_coarsen(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    const auto is_plain = [](const LaunchConfig& config) { return !config.cooperative && !config.cluster; };
    // A thread that returned early would go on, and meet the others at the wrong barrier or shuffle.
    return can_wrap(kernel) && kernel.are_all_sites_known() && !blocks_cooperate(kernel) &&
           !(threads_cooperate(kernel) && kernel.own_words.contains("return")) &&
           kernel.own_words.contains("blockIdx") && !kernel.callee_words.contains("blockIdx") &&
           !kernel.callee_words.contains("gridDim") &&
           kernel.definition[SyntaxPart::declarator].all(Syntax::optional_parameter_declaration).empty() &&
           std::ranges::all_of(observed.recorded, is_plain);
}

std::vector<SourceEdit> coarsened_launches(const KernelSyntax& kernel, std::uint32_t factor) {
    Constants constants(kernel);
    std::vector<SourceEdit> edits;
    for (const LaunchSite& site : kernel.sites) {
        auto grid = size_text_of(site.grid, constants);
        if (!grid) return {};
        const bool is_integer = size_type_of(site.grid, constants) == SizeType::integer;
        edits.push_back(
            append_to_list(site.call[SyntaxPart::arguments], is_integer ? site.grid.text() : grid->front()));
        grid->front() = fmt("({} + {}) / {}", grid->front(), factor - 1, factor);
        edits.push_back(replace(site.grid, launch_size_text(*grid)));
    }
    for (const SyntaxNode prototype : kernel.prototypes)
        edits.push_back(append_to_list(parameter_list_of(prototype), "unsigned " + block_count_name(kernel)));
    return edits;
}

}  // namespace

Rewrites coarsening_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    if (!can_coarsen(kernel, observed)) return {};
    const LaunchConfig& first = observed.recorded.front();
    const bool may_regroup = observed.has_steady_block && !threads_cooperate(kernel) &&
                             kernel.own_words.contains("threadIdx") && !kernel.callee_words.contains("threadIdx");
    Rewrite rewrite{RewriteKind::coarsening, kernel.location_of(kernel.name()),
                    "Fewer blocks are started, and each thread has more independent loads in flight."};
    for (const std::uint32_t factor : {4U, 2U, 8U, 16U}) {
        const std::vector edits = coarsened_launches(kernel, factor);
        if (edits.empty() || first.grid.x < factor || first.grid.volume() / factor < observed.multiprocessors) continue;
        const auto add = [&](bool is_consecutive) {
            rewrite.values.push_back(
                {fmt("coarsening by {} {}", factor, is_consecutive ? "threads" : "blocks"), [=](PatchDraft& draft) {
                     std::ranges::copy(edits, std::back_inserter(draft.edits));
                     draft.coarsening = factor;
                     draft.has_consecutive_threads = is_consecutive;
                 }});
        };
        add(false);
        if (may_regroup && std::ranges::all_of(observed.recorded, [&](const LaunchConfig& config) {
                return config.block.x % factor == 0;
            }))
            add(true);
    }
    return {rewrite};
}

}  // namespace spillway
