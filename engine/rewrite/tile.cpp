#include <cmath>

#include "engine/base/text.hpp"
#include "engine/rewrite/rewrite.hpp"
#include "engine/rewrite/size_text.hpp"
#include "engine/rewrite/thread_use.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/template_arguments.hpp"

namespace spillway {

namespace {

/// A constant of the launch configuration that only this kernel and its launches depend on.
class Tile {
public:
    Tile(const KernelSyntax& kernel, const ObservedLaunches& observed, const LaunchSite& site, SyntaxNode name)
        : kernel_(kernel), observed_(observed), site_(site), name_(name), constants_(kernel) {}

    [[nodiscard]] std::vector<RewriteValue> values() {
        const SyntaxNode written =
            name_.parent().is(Syntax::preproc_def) ? name_.parent()[SyntaxPart::value] : initializer_of(name_);
        const auto value = to_integer(trim(before(written.text(), "//")));
        const bool sizes_grid = depends(site_.grid);
        const bool sizes_work = depends(site_.block) || kernel_.own_words.contains(name_.text()) ||
                                depends(site_.call[SyntaxPart::function]);
        if (value < 2 || !sizes_work || !is_private(name_, 0) || depends(site_.shared_bytes) ||
            !(sizes_grid ? grid_has("/") : has_stride_loop()))
            return {};
        std::vector<RewriteValue> found;
        for (const int other : {*value / 2, *value * 2, *value * 4}) {
            // What divides by the old tile also divides by half of it. A larger one needs a grid that is rounded up.
            if (other < *value ? *value % 2 != 0 : sizes_grid && !grid_has("+") && !grid_has("ceil")) continue;
            SourceEdit edit = replace(written, std::to_string(other));
            edit.end = edit.begin + std::to_string(*value).size();
            if (auto made = value_for(*value, other, edit)) found.push_back(std::move(*made));
        }
        return found;
    }

private:
    bool depends(SyntaxNode expression) { return std::ranges::contains(constants_.inputs_of(expression), name_); }

    bool grid_has(std::string_view word) {
        return site_.grid.has_word(word) ||
               std::ranges::any_of(constants_.inputs_of(site_.grid), [&](SyntaxNode input) {
                   const SyntaxNode expression = constants_.expression_of(input);
                   return expression.has_word(word) && depends(expression);
               });
    }

    /// With one, the block's size does not limit the size of the problem.
    [[nodiscard]] bool has_stride_loop() const {
        return std::ranges::any_of(kernel_.body().all(Syntax::for_statement), [&](SyntaxNode loop) {
            const SyntaxNode update = loop[SyntaxPart::update];
            return update.has_word("+=") && (update.has_word("blockDim") || update.has_word(name_.text()));
        });
    }

    [[nodiscard]] bool is_private(SyntaxNode name, int depth) const {
        constexpr int deepest = 8;
        if (!name || depth > deepest) return false;
        const auto is_allowed = [&](SyntaxNode use) {
            if (use == name || use.part() == SyntaxPart::field || use.parent().is(Syntax::preproc_branch) ||
                constants_.definition_of(use) != name || with_prefixes(kernel_.definition).contains(use))
                return true;
            if (const SyntaxNode call = use.enclosing(Syntax::kernel_call_syntax).parent())
                return std::ranges::contains(kernel_.sites, call, &LaunchSite::call);
            if (std::ranges::any_of(kernel_.sites, [&](const LaunchSite& site) {
                    return site.call[SyntaxPart::function].contains(use);
                }))
                return true;
            const SyntaxNode declaration = use.enclosing(Syntax::declaration);
            SyntaxNode declarator = use;
            while (declarator && declarator.parent() != declaration) declarator = declarator.parent();
            return declaration && initializer_of(name_of(declarator)).contains(use) &&
                   is_private(name_of(declarator), depth + 1);
        };
        const auto is_allowed_macro = [&](SyntaxNode macro) {
            return !words_in(macro[SyntaxPart::value].text()).contains(name.text()) ||
                   is_private(macro[SyntaxPart::name], depth + 1);
        };
        return std::ranges::all_of(kernel_.macros, is_allowed_macro) &&
               std::ranges::all_of(kernel_.files, [&](const auto& file) {
                   return std::ranges::all_of(file->root().mentions(name.text()), is_allowed);
               });
    }

    std::string instance_with(Constants& changed) {
        std::vector arguments = template_arguments(observed_.instance);
        const std::vector written = site_.call[SyntaxPart::function].all(Syntax::template_function);
        const std::vector nodes = written.empty() ? written : written[0][SyntaxPart::arguments].children();
        for (auto [argument, node] : std::views::zip(arguments, nodes))
            if (depends(node)) argument = std::to_string(changed.value_of(node).value_or(0));
        return arguments.empty() ? observed_.instance
                                 : fmt("{}<{}>", without_template_arguments(observed_.instance), join(arguments, ", "));
    }

    std::optional<RewriteValue> value_for(int own, int other, const SourceEdit& edit) {
        Constants changed(kernel_);
        changed.assume(name_, other);
        const Dim3 old_block = observed_.recorded.front().block;
        const auto block = changed.sizes_of(site_.block);
        const std::vector grid = constants_.axes_of(site_.grid);
        if (!block || block->volume() > max_block_threads || block->volume() < 32 || grid.empty()) return std::nullopt;
        std::array<bool, 3> scales{};
        for (std::size_t axis = 0; axis < std::min(grid.size(), scales.size()); ++axis)
            scales.at(axis) =
                depends(grid[axis]) && (block == old_block || axes_of(*block).at(axis) != axes_of(old_block).at(axis));
        return RewriteValue{fmt("{} = {}", name_.text(), other),
                            [=, instance = instance_with(changed)](PatchDraft& draft) {
                                draft.edits.push_back(edit);
                                draft.instance = instance;
                                draft.most_threads = draft.most_threads == old_block.volume()
                                                         ? std::optional(static_cast<int>(block->volume()))
                                                         : std::nullopt;
                                draft.reshape = [=](LaunchConfig& config) {
                                    std::array sizes = axes_of(config.grid);
                                    for (auto [size, is_scaled] : std::views::zip(sizes, scales))
                                        if (is_scaled)
                                            size = static_cast<std::uint32_t>(std::ceil(1.0 * size * own / other));
                                    config.grid = {sizes[0], sizes[1], sizes[2]};
                                    config.block = *block;
                                };
                            }};
    }

    const KernelSyntax& kernel_;
    const ObservedLaunches& observed_;
    const LaunchSite& site_;
    SyntaxNode name_;
    Constants constants_;
};

}  // namespace

Rewrites tile_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    Constants constants(kernel);
    const auto has_observed_block = [&](const LaunchSite& site) {
        return constants.sizes_of(site.block) == observed.recorded.front().block;
    };
    if (!kernel.are_all_sites_known() || blocks_cooperate(kernel) ||
        !std::ranges::all_of(kernel.sites, has_observed_block))
        return {};
    const LaunchSite& site = kernel.sites.front();
    Rewrites found;
    for (const SyntaxNode name : constants.inputs_of(site.call[Syntax::kernel_call_syntax]))
        found.push_back({RewriteKind::tile, kernel.location_of(name),
                         "Another tile size changes how much data a block reuses, and how many blocks are resident.",
                         fmt("{} is a tuning parameter: the kernel is right for the new value with any input, as it is "
                             "with the recorded ones.",
                             name.text()),
                         Tile(kernel, observed, site, name).values()});
    return found;
}

}  // namespace spillway
