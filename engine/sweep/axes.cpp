#include "engine/sweep/axes.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/experiment/form.hpp"
#include "engine/experiment/plan.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/launch/gpu.hpp"
#include "engine/occupancy/steps.hpp"

namespace spillway {
namespace {

constexpr int most_paddings = 7;
/// Their real number is known only after every program has been compiled, which is too late for a refusal.
constexpr std::size_t usual_automatic_caps = 10;

Result<std::vector<Dim3>> parse_block_range(std::string_view text) {
    const auto refusal =
        bad_input(fmt("'{}' is not a block. Write a list such as 64,128,256, a range such as 32:512:32, or shapes such "
                      "as 16x16,32x8.",
                      text));
    if (!text.contains('x')) {
        SPILLWAY_LET(sizes, parse_range(text, refusal.error(), warp_size));
        std::vector<Dim3> blocks(sizes.size());
        std::ranges::transform(sizes, blocks.begin(), [](int size) { return Dim3{static_cast<std::uint32_t>(size)}; });
        return blocks;
    }
    std::vector<std::uint32_t> sizes;
    for (const auto part : split(text, 'x')) sizes.push_back(to_integer<std::uint32_t>(trim(part)).value_or(0));
    if (sizes.size() > 3 || std::ranges::contains(sizes, 0U)) return refusal;
    sizes.resize(3, 1);
    return std::vector{Dim3{sizes[0], sizes[1], sizes[2]}};
}

/// Whether no cap would raise the occupancy, so that caps alone would give no curve.
bool has_one_occupancy(const Arch& arch, const Resources& natural, const Shape& shape) {
    Resources least = natural;
    least.registers = std::min(natural.registers, lowest_cap);
    const auto warps = [&](const Resources& used) {
        return occupancy_of(arch, used, shape).value_or(Occupancy{}).warps_per_sm;
    };
    return warps(least) == warps(natural);
}

/// The project's own build, or else the least constrained, with more and more unused shared memory.
void add_throttled(std::vector<Recipe>& points, Cap built_cap, const Arch& arch, Resources resources,
                   const Shape& shape) {
    Recipe recipe = std::ranges::max(
        points, {}, [&](const Recipe& point) { return std::pair(point.cap == built_cap, cap_rank(point.cap)); });
    resources.registers = std::min(resources.registers, std::max(recipe.cap.value_or(max_registers), lowest_cap));
    for (const int padding : paddings_for(arch.capability, demand_of(resources, shape), most_paddings)) {
        recipe.padding_bytes = padding;
        points.push_back(recipe);
    }
}

}  // namespace

Result<Variation> parse_variation(std::string_view text) {
    Variation variation{std::string(trim(before(text, "="))), split_list(after(text, "="))};
    if (!is_identifier(variation.name) || variation.values.empty() || std::ranges::contains(variation.values, ""))
        return bad_input(
            fmt("'{}' does not say what to vary. Write a define and its values, such as TILE=8,16,32.", text));
    return variation;
}

Result<std::vector<Dim3>> parse_blocks(std::string_view text) {
    std::vector<Dim3> blocks;
    std::size_t listed = 0;
    for (const auto part : split(text, ',')) {
        SPILLWAY_LET(range, parse_block_range(trim(part)));
        listed += range.size();
        if (listed > max_points) return too_many_points();
        for (const Dim3& block : range) {
            SPILLWAY_TRY(check_block(block));
            if (!std::ranges::contains(blocks, block)) blocks.push_back(block);
        }
    }
    return blocks;
}

Result<SweepAxes> parse_axes(const AxesText& text, const Experiment& experiment, Cap built_cap) {
    const auto or_from_file = [&](const std::string& typed, const char* key) {
        return trim(typed).empty() ? experiment.text_of(key) : typed;
    };
    SweepAxes axes{
        .variants = text.variants.value_or(experiment.variants), .throttle = text.throttle, .built_cap = built_cap};
    if (axes.variants.size() > max_points) return too_many_points();
    for (const std::string& name : axes.variants) SPILLWAY_TRY(settings_of_variant(experiment, name));
    for (const std::string& each : text.vary) {
        if (trim(each).empty()) continue;
        SPILLWAY_LET(variation, parse_variation(each));
        axes.variations.push_back(variation);
    }
    if (const std::string listed = or_from_file(text.blocks, "sweep.blocks"); !listed.empty()) {
        SPILLWAY_LET(blocks, parse_blocks(listed));
        axes.blocks = blocks;
    }
    const std::string listed = or_from_file(text.caps, "sweep.caps");
    SPILLWAY_LET(caps, parse_caps(!listed.empty() ? listed : axes.blocks.empty() ? "auto" : to_string(built_cap)));
    axes.caps = caps;

    if (text.spills_to_shared) axes.edits.push_back({.spills_to_shared = true});

    Form form(experiment.settings, experiment.path);
    const auto throttle = form.choice("sweep.throttle", "", throttle_names);
    SPILLWAY_TRY(form.status());
    if (axes.throttle == Throttle::automatic) axes.throttle = throttle.value_or(Throttle::automatic);
    return axes;
}

Result<std::vector<Recipe>> programs_of(const SweepAxes& axes) {
    std::vector<Recipe> all;
    for (const std::string& name : axes.variants)
        if (!std::ranges::contains(all, name, &Recipe::variant)) all.push_back({.variant = name});
    if (all.empty()) all.emplace_back();
    for (const Variation& variation : axes.variations) {
        if (std::ranges::count(axes.variations, variation.name, &Variation::name) > 1)
            return bad_input(fmt("{} is varied twice. Give all its values in one list.", variation.name));
        if (all.size() * variation.values.size() > max_points) return too_many_points();
        std::vector<Recipe> longer;
        for (const Recipe& recipe : all)
            for (const auto& value : variation.values)
                longer.emplace_back(recipe).defines.push_back({variation.name, value});
        all = std::move(longer);
    }
    for (const Recipe& unedited : std::vector(all))
        for (const KernelEdit& edit : axes.edits) all.emplace_back(unedited).edit = edit;
    const std::size_t series = all.size() * std::max<std::size_t>(axes.blocks.size(), 1);
    if (series * (axes.caps ? axes.caps->size() : 1) > max_points) return too_many_points();
    if (!axes.caps && series * usual_automatic_caps > max_points)
        return bad_input(fmt("{} Automatic caps count as {} for each variant and block.",
                             too_many_points().error().message, usual_automatic_caps));
    return all;
}

std::vector<std::vector<Recipe>> points_of(const SweepAxes& axes, const Recipe& program, const Arch& arch,
                                           const Resources& natural, const std::vector<std::optional<Shape>>& shapes,
                                           bool will_launch) {
    // Every block gets the same caps, so that a heat map has no holes.
    std::vector<Cap> caps = axes.caps.value_or(std::vector<Cap>{std::nullopt});
    for (const auto& shape : shapes)
        for (const Cap cap : shape && !axes.caps ? automatic_caps(arch, natural, *shape) : std::vector<Cap>())
            if (!std::ranges::contains(caps, cap)) caps.push_back(cap);
    if (!axes.caps && !std::ranges::contains(caps, axes.built_cap)) caps.push_back(axes.built_cap);
    if (!axes.caps) std::ranges::sort(caps, {}, cap_rank);

    std::vector<std::vector<Recipe>> lists(shapes.size());
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        Recipe recipe = program;
        if (!axes.blocks.empty()) recipe.block = axes.blocks.at(i);
        for (const Cap cap : caps) lists[i].emplace_back(recipe).cap = cap;
        if (!shapes[i] || axes.throttle == Throttle::off) continue;
        const bool is_usual = will_launch && !axes.caps && axes.blocks.empty() && !shapes[i]->cooperative &&
                              program.edit == KernelEdit{} && has_one_occupancy(arch, natural, *shapes[i]);
        if (axes.throttle == Throttle::on || is_usual)
            add_throttled(lists[i], axes.built_cap, arch, natural, *shapes[i]);
    }
    return lists;
}

Result<std::string> describe_size(const SweepAxes& axes, const Arch& arch, const Resources& natural, const Shape& shape,
                                  bool will_launch) {
    SPILLWAY_LET(programs, programs_of(axes));
    std::vector<std::optional<Shape>> shapes(std::max<std::size_t>(axes.blocks.size(), 1), shape);
    for (std::size_t i = 0; i < axes.blocks.size(); ++i) shapes[i]->block = axes.blocks[i];
    std::vector<Recipe> points;
    for (const Recipe& program : programs)
        for (const auto& list : points_of(axes, program, arch, natural, shapes, will_launch)) {
            points.insert(points.end(), list.begin(), list.end());
            if (points.size() > max_points) return too_many_points();
        }
    const bool depends_on_builds = !axes.caps || axes.throttle == Throttle::on;
    return (programs.size() > 1 && depends_on_builds ? "about " : "") + describe_size(points);
}

std::string describe_size(const std::vector<Recipe>& points) {
    std::set<std::string> programs;
    std::set<std::string> blocks;
    std::set<Cap> caps;
    std::size_t throttled = 0;
    for (const Recipe& point : points) {
        programs.insert(program_label(point));
        blocks.insert(to_string(point.block.value_or(Dim3{})));
        caps.insert(point.cap);
        throttled += point.padding_bytes > 0 ? 1 : 0;
    }
    std::vector<std::string> factors;
    if (programs.size() > 1) factors.push_back(fmt("{} variants", programs.size()));
    if (blocks.size() > 1) factors.push_back(fmt("{} blocks", blocks.size()));
    const bool is_full = programs.size() * blocks.size() * caps.size() == points.size() - throttled;
    if (caps.size() > 1 || factors.empty())
        factors.push_back(is_full ? count_of(caps.size(), "cap", "caps") : "their caps");
    if (caps.size() == points.size()) return count_of(caps.size(), "point", "points");
    return fmt("{}: {}{}", count_of(points.size(), "point", "points"), join(factors, " \u00D7 "),
               throttled > 0 ? fmt(", and {} for occupancy alone", throttled) : "");
}

}  // namespace spillway
