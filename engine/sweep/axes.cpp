#include "engine/sweep/axes.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/device/gpu.hpp"
#include "engine/device/occupancy_steps.hpp"
#include "engine/experiment/form.hpp"
#include "engine/experiment/plan.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/search/space.hpp"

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
bool has_one_occupancy(const Arch& arch, const Resources& resources, const LaunchConfig& config) {
    Resources least = resources;
    least.registers = std::min(resources.registers, lowest_cap);
    const auto warps = [&](const Resources& used) {
        return occupancy_of(arch, used, config).value_or(Occupancy{}).warps_per_sm;
    };
    return warps(least) == warps(resources);
}

/// The project's own build, or else the least constrained, with more and more shared memory padding.
void add_padded(std::vector<Configuration>& points, Cap built_cap, const Arch& arch, Resources resources,
                const LaunchConfig& config) {
    Configuration configuration = std::ranges::max(
        points, {}, [&](const Configuration& point) { return std::pair(point.cap == built_cap, cap_rank(point.cap)); });
    resources.registers =
        std::min(resources.registers, std::max(configuration.cap.value_or(max_registers), lowest_cap));
    for (const int padding : paddings_for(arch.capability, demand_of(resources, config), most_paddings)) {
        configuration.padding_bytes = padding;
        points.push_back(configuration);
    }
}

std::vector<std::string> without_repeats(const std::vector<std::string>& items) {
    std::vector<std::string> kept;
    for (const std::string& item : items)
        if (!std::ranges::contains(kept, item)) kept.push_back(item);
    return kept;
}

std::string typed_or_from_file(const std::string& typed, const Experiment& experiment, const std::string& name) {
    return trim(typed).empty() ? experiment.text_of("sweep." + name) : typed;
}

/// Those that are typed take the place of the file's of the same name.
Result<Axis> variation_of(const std::string& name, const std::vector<std::string>& values) {
    if (!is_identifier(name) || values.empty() || std::ranges::contains(values, ""))
        return bad_input(fmt("'{}' does not say what to vary. Write a define and its values, such as TILE=8,16,32.",
                             values.empty() ? name : name + "=" + join(values, ",")));
    std::vector<std::string> expanded;
    for (const std::string& value : values) {
        if (!value.contains(':') || value.find_first_not_of("0123456789: ") != std::string::npos) {
            expanded.push_back(value);
            continue;
        }
        SPILLWAY_LET(
            range,
            parse_range(value, bad_input(fmt("'{}' is not a range. Write FIRST:LAST:STEP, from 1 up.", value)).error(),
                        1));
        for (const int number : range) expanded.push_back(std::to_string(number));
        if (expanded.size() > max_points) return too_many_points();
    }
    return define_axis(name, expanded);
}

Result<std::vector<Axis>> parse_variations(const AxesText& text, const Experiment& experiment) {
    std::vector<Axis> axes;
    for (const std::string& each : text.vary) {
        if (trim(each).empty()) continue;
        SPILLWAY_LET(axis, parse_variation(each));
        if (std::ranges::contains(axes, axis.name, &Axis::name))
            return bad_input(fmt("{} is varied twice. Give all its values in one list.", axis.name));
        axes.push_back(axis);
    }
    std::multimap<int, std::pair<std::string, std::vector<std::string>>> by_line;
    for (const auto& [key, setting] : experiment.settings)
        if (const auto name = after(key, "sweep.vary.");
            key.starts_with("sweep.vary.") && !std::ranges::contains(axes, name, &Axis::name))
            by_line.emplace(setting.line, std::pair(name, setting.items));
    for (const auto& [line, each] : by_line) {
        const auto& [name, items] = each;  // a value in a list may have a comma in it
        SPILLWAY_LET(axis, variation_of(name, items.size() == 1 ? split_list(items.front()) : items));
        axes.push_back(axis);
    }
    return axes;
}

Result<> parse_block_sizes(const AxesText& text, const Experiment& experiment, SweepAxes& axes) {
    SPILLWAY_LET(varied, parse_variations(text, experiment));
    for (const Axis& axis : varied) {
        const auto index = block_axis_index(axis.name);
        if (index && !axes.blocks.empty())
            return bad_input(fmt("{} is varied, and blocks are listed too. Do one or the other.", axis.name));
        for (const AxisValue& value : index ? axis.values : std::vector<AxisValue>()) {
            const auto size = to_integer<std::uint32_t>(std::get<std::string>(value));
            if (size < 1U || size > 1024U) return bad_input(fmt("{} takes whole numbers from 1 to 1024.", axis.name));
            axes.block_sizes.at(*index).push_back(*size);
        }
    }
    return {};
}

Result<Budget> parse_budget(std::string_view text) {
    if (const auto points = to_integer<std::size_t>(text); points > 0U) {
        if (*points <= max_search_points) return Budget{points};
        return bad_input(
            fmt("That is more than the limit of {} points in a search. Use a smaller budget.", max_search_points));
    }
    if (const auto seconds = parse_seconds(text)) return Budget{.seconds = seconds};
    return bad_input(
        fmt("'{}' is not a budget. Write a number of points, such as 100, or a time, such as 30s or 5min.", text));
}

Result<> parse_search(const AxesText& text, const Experiment& experiment, SweepAxes& axes) {
    if (const auto own = experiment.settings.find("sweep.restrictions"); own != experiment.settings.end())
        axes.restrictions = own->second.items;
    std::ranges::copy(text.restrictions, std::back_inserter(axes.restrictions));
    std::erase_if(axes.restrictions, [](const std::string& each) { return trim(each).empty(); });
    if (const std::string typed = typed_or_from_file(text.budget, experiment, "budget"); !typed.empty()) {
        SPILLWAY_LET(budget, parse_budget(trim(typed)));
        axes.budget = budget;
    }
    const std::string typed = typed_or_from_file(text.seed, experiment, "seed");
    const auto seed = typed.empty() ? axes.seed : to_integer<std::uint64_t>(trim(typed));
    if (!seed) return bad_input(fmt("'{}' is not a seed. Write a whole number.", typed));
    axes.seed = *seed;
    return {};
}

Result<std::vector<Axis>> parse_program_axes(const AxesText& text, const Experiment& experiment) {
    std::vector<Axis> axes;
    if (text.spills_to_shared) axes.push_back(edit_axis({{.spills_to_shared = true}}));
    const std::vector<std::string> variants = text.variants.value_or(experiment.variants);
    if (variants.size() > max_points) return too_many_points();
    for (const std::string& name : variants) SPILLWAY_TRY(settings_of_variant(experiment, name));
    axes.push_back(variant_axis(without_repeats(variants)));

    SPILLWAY_LET(varied, parse_variations(text, experiment));
    std::ranges::copy_if(varied, std::back_inserter(axes),
                         [](const Axis& axis) { return !block_axis_index(axis.name); });
    for (const SettingAxis& axis : setting_axes()) {
        const auto typed = text.lists.find(axis.name);
        const std::string listed =
            typed_or_from_file(typed != text.lists.end() ? typed->second : "", experiment, axis.name);
        if (listed.empty()) continue;
        const std::vector<std::string> values = split_list(listed);
        if (values.size() > max_points) return too_many_points();
        for (const std::string& value : values) SPILLWAY_TRY(axis.settings_for(value));
        axes.push_back(setting_axis(axis.name, without_repeats(values)));
    }
    return axes;
}

}  // namespace

bool SweepAxes::is_restricted() const {
    return budget || !restrictions.empty() || !std::ranges::all_of(block_sizes, &std::vector<std::uint32_t>::empty);
}

Result<Axis> parse_variation(std::string_view text) {
    return variation_of(std::string(trim(before(text, "="))), split_list(after(text, "=")));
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
    SPILLWAY_LET(programs, parse_program_axes(text, experiment));
    SweepAxes axes{.programs = programs, .padding = text.padding, .built_cap = built_cap, .typed = text};
    if (const std::string listed = typed_or_from_file(text.blocks, experiment, "blocks"); !listed.empty()) {
        SPILLWAY_LET(blocks, parse_blocks(listed));
        axes.blocks = blocks;
    }
    SPILLWAY_TRY(parse_block_sizes(text, experiment, axes));
    SPILLWAY_TRY(parse_search(text, experiment, axes));
    const std::string listed = typed_or_from_file(text.caps, experiment, "caps");
    SPILLWAY_LET(caps, parse_caps(!listed.empty()                                ? listed
                                  : axes.blocks.empty() && !axes.is_restricted() ? "auto"
                                                                                 : to_string(built_cap)));
    axes.caps = caps;

    Form form(experiment.settings, experiment.path);
    const auto padding = form.choice("sweep.throttle", "", padding_sweep_names);
    SPILLWAY_TRY(form.status());
    if (axes.padding == PaddingSweep::automatic) axes.padding = padding.value_or(PaddingSweep::automatic);
    return axes;
}

Result<std::vector<Configuration>> programs_of(const SweepAxes& axes) {
    if (axes.allowed) {
        std::vector<Configuration> programs;
        for (const Configuration& each : *axes.allowed)
            if (programs.empty() || programs.back() != each.program()) programs.push_back(each.program());
        return programs;
    }
    const double series = size_of(axes.programs) * size_of(std::array{block_axis(axes.blocks)});
    if (series * size_of(std::array{cap_axis(axes.caps.value_or(std::vector<Cap>()))}) > max_points)
        return too_many_points();
    if (!axes.caps && series * usual_automatic_caps > max_points)
        return bad_input(fmt("{} Automatic caps count as {} for each variant and block.",
                             too_many_points().error().message, usual_automatic_caps));
    return cross({}, axes.programs);
}

std::vector<std::vector<Configuration>> points_of(const SweepAxes& axes, const Configuration& program, const Arch& arch,
                                                  const Resources& resources,
                                                  const std::vector<std::optional<LaunchConfig>>& configs,
                                                  bool will_launch) {
    // Every block gets the same caps, so that a heat map has no holes.
    std::vector<Cap> caps = axes.caps.value_or(std::vector<Cap>{std::nullopt});
    for (const auto& config : configs)
        for (const Cap cap : config && !axes.caps ? automatic_caps(arch, resources, *config) : std::vector<Cap>())
            if (!std::ranges::contains(caps, cap)) caps.push_back(cap);
    if (!axes.caps && !std::ranges::contains(caps, axes.built_cap)) caps.push_back(axes.built_cap);
    if (!axes.caps) std::ranges::sort(caps, {}, cap_rank);

    const std::vector<Configuration> series = cross(program, std::array{block_axis(axes.blocks)});
    std::vector<std::vector<Configuration>> lists(configs.size());
    for (std::size_t i = 0; i < configs.size(); ++i) {
        lists[i] = cross(series.at(i), std::array{cap_axis(caps)});
        if (axes.allowed)
            std::erase_if(lists[i],
                          [&](const Configuration& each) { return !std::ranges::contains(*axes.allowed, each); });
        if (!configs[i] || lists[i].empty() || axes.padding == PaddingSweep::off) continue;
        const bool is_usual = will_launch && !axes.caps && axes.blocks.empty() && !configs[i]->cooperative &&
                              program.edit == KernelEdit{} && has_one_occupancy(arch, resources, *configs[i]);
        if (axes.padding == PaddingSweep::on || is_usual)
            add_padded(lists[i], axes.built_cap, arch, resources, *configs[i]);
    }
    return lists;
}

Result<SweepSize> estimate_size(const SweepAxes& axes, const Configuration& known, const Arch& arch,
                                const Resources& resources, const LaunchConfig& config, bool will_launch) {
    SPILLWAY_LET(programs, programs_of(axes));
    std::vector<std::optional<LaunchConfig>> configs(std::max<std::size_t>(axes.blocks.size(), 1), config);
    for (std::size_t i = 0; i < axes.blocks.size(); ++i) configs[i]->block = axes.blocks[i];
    std::vector<Configuration> points;
    for (const Configuration& program : programs)
        for (const auto& list : points_of(axes, program, arch, resources, configs, will_launch)) {
            points.insert(points.end(), list.begin(), list.end());
            if (points.size() > max_points) return too_many_points();
        }
    const bool depends_on_builds = !axes.caps || axes.padding == PaddingSweep::on;
    const bool is_as_built = known.series() == known.program() && known.cap == axes.built_cap;
    return SweepSize{describe_size(points), depends_on_builds && (programs.size() > 1 || !is_as_built)};
}

std::string describe_size(const std::vector<Configuration>& points) {
    std::set<std::string> programs;
    std::set<std::string> blocks;
    std::set<Cap> caps;
    std::size_t padded = 0;
    for (const Configuration& point : points) {
        programs.insert(program_label(point));
        blocks.insert(to_string(point.block.value_or(Dim3{})));
        caps.insert(point.cap);
        padded += point.padding_bytes > 0 ? 1 : 0;
    }
    std::vector<std::string> factors;
    if (programs.size() > 1) factors.push_back(fmt("{} variants", programs.size()));
    if (blocks.size() > 1) factors.push_back(fmt("{} blocks", blocks.size()));
    const bool is_full = programs.size() * blocks.size() * caps.size() == points.size() - padded;
    if (caps.size() > 1 || factors.empty())
        factors.push_back(is_full ? count_of(caps.size(), "cap", "caps") : "their caps");
    if (caps.size() == points.size()) return count_of(caps.size(), "point", "points");
    return fmt("{}: {}{}", count_of(points.size(), "point", "points"), join(factors, " \u00D7 "),
               padded > 0 ? fmt(", and {} with shared memory padding", padded) : "");
}

}  // namespace spillway
