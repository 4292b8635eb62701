#include "engine/base/text.hpp"
#include "engine/rewrite/rewrite.hpp"
#include "engine/rewrite/size_text.hpp"
#include "engine/rewrite/thread_use.hpp"

namespace spillway {

namespace {

constexpr std::uint32_t max_grid_y = 65535;

/// The launch with the same threads in other blocks. None if its grid does not divide into them.
std::optional<LaunchConfig> regrouped(LaunchConfig config, const Dim3& from, const Dim3& to) {
    const std::uint64_t x = std::uint64_t{config.grid.x} * from.x;
    const std::uint64_t y = std::uint64_t{config.grid.y} * from.y;
    if (config.block != from || x % to.x != 0 || y % to.y != 0 || y / to.y > max_grid_y) return std::nullopt;
    config.grid = {static_cast<std::uint32_t>(x / to.x), static_cast<std::uint32_t>(y / to.y), config.grid.z};
    config.block = to;
    return config;
}

/// None if the site has another block.
std::vector<SourceEdit> regrouped_site(const LaunchSite& site, Constants& constants, const Dim3& from, const Dim3& to) {
    const auto fixed = constants.sizes_of(site.block);
    const auto grid = size_text_of(site.grid, constants);
    const auto block = size_text_of(site.block, constants);
    if (!grid || !block || (fixed && fixed != from)) return {};
    std::vector<std::string> tests;
    SizeText new_grid = *grid;
    SizeText new_block;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::uint32_t before = axes_of(from).at(axis);
        const std::uint32_t after = axes_of(to).at(axis);
        const std::string& blocks = grid->at(axis);
        // In terms of the old size, so that the two still fit if a constant that gives both is changed.
        const std::string& threads = block->at(axis);
        new_block.at(axis) = !fixed || to_integer(threads) ? std::to_string(after)
                             : after == before             ? threads
                             : after > before              ? fmt("{} * {}", threads, after / before)
                                                           : fmt("{} / {}", threads, before / after);
        if (!fixed && (block->at(axis) != "1" || before != 1))
            tests.push_back(fmt("{} == {}", block->at(axis), before));
        if (after > before) tests.push_back(fmt("{} % {} == 0", blocks, after / before));
        if (after > before) new_grid.at(axis) = fmt("{} / {}", blocks, after / before);
        if (after < before && axis > 0) tests.push_back(fmt("{} <= {}", blocks, max_grid_y / (before / after)));
        if (after < before) new_grid.at(axis) = fmt("{} * {}", blocks, before / after);
    }
    const auto choice = [&](const SizeText& size, SyntaxNode otherwise) {
        if (tests.empty()) return replace(otherwise, launch_size_text(size));
        const bool is_dim3 = size_type_of(otherwise, constants) == SizeType::dim3;
        return replace(otherwise, fmt("({} ? {} : {})", join(tests, " && "), dim3_text(size),
                                      is_dim3 ? std::string(otherwise.text()) : fmt("dim3({})", otherwise.text())));
    };
    return {choice(new_grid, site.grid), choice(new_block, site.block)};
}

std::vector<Dim3> other_blocks(const Dim3& own, bool may_change_y) {
    std::vector<Dim3> blocks;
    const auto add = [&](double x_factor, double y_factor) {
        const Dim3 block{static_cast<std::uint32_t>(own.x * x_factor), static_cast<std::uint32_t>(own.y * y_factor),
                         own.z};
        if (block.volume() == own.volume() * x_factor * y_factor && block.volume() >= 32) blocks.push_back(block);
    };
    for (const double factor : {0.5, 2.0, 0.25, 4.0}) add(factor, 1);
    if (!may_change_y) return blocks;
    for (const double factor : {2.0, 4.0, 0.5}) add(factor, 1 / factor);
    add(1, 0.5);
    return blocks;
}

}  // namespace

Rewrites block_size_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    const LaunchConfig& first = observed.recorded.front();
    if (kernel.sites.empty() || first.cluster || threads_cooperate(kernel) || !uses_only_global_index(kernel, 0))
        return {};
    Constants constants(kernel);
    Rewrite rewrite{RewriteKind::block_size, kernel.location_of(kernel.sites.front().call),
                    "The same threads in other blocks fill the multiprocessors, or access memory, more evenly."};
    const Dim3 from = first.block;
    for (const Dim3& to : other_blocks(from, uses_only_global_index(kernel, 1))) {
        if (to.volume() > observed.launch_bound.value_or(max_block_threads) || !regrouped(first, from, to)) continue;
        std::vector<SourceEdit> edits;
        for (const LaunchSite& site : kernel.sites)
            std::ranges::copy(regrouped_site(site, constants, from, to), std::back_inserter(edits));
        if (edits.empty()) continue;
        rewrite.values.push_back(
            {to.y == 1 ? fmt("block {}", to.x) : fmt("block {}x{}", to.x, to.y), [=](PatchDraft& draft) {
                 std::ranges::copy(edits, std::back_inserter(draft.edits));
                 draft.reshape = [=](LaunchConfig& config) { config = regrouped(config, from, to).value_or(config); };
                 if (draft.most_threads)
                     draft.most_threads = std::max(*draft.most_threads, static_cast<int>(to.volume()));
             }});
    }
    return {rewrite};
}

}  // namespace spillway
