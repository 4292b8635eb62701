#include "engine/sweep/sweep_space.hpp"

#include <deque>
#include <set>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/results/results.hpp"
#include "engine/sweep/caps.hpp"

namespace spillway {
namespace {

/// One list must serve every build, so these are the largest caps of the occupancy steps that most GPUs have.
std::vector<Cap> usual_caps() {
    return {32, 40, 48, 56, 64, 72, 80, 96, 128, 168, std::nullopt};
}

std::string text_of(const AxisValue& value) {
    if (const auto* text = std::get_if<std::string>(&value)) return *text;
    return std::holds_alternative<Cap>(value) ? to_string(std::get<Cap>(value)) : "";
}

/// Each of a block's sizes is a parameter. Those that are not varied keep the job's own.
std::vector<Axis> block_size_axes(const SweepAxes& axes, const Job& job) {
    auto sizes = axes.block_sizes;
    constexpr std::array members{&Dim3::x, &Dim3::y, &Dim3::z};
    for (const Dim3& block : axes.blocks)
        for (std::size_t i = 0; i < 3; ++i) sizes.at(i).push_back(block.*members.at(i));
    if (std::ranges::all_of(sizes, &std::vector<std::uint32_t>::empty)) return {};
    const Dim3 own = block_of(job).value_or(Dim3{});
    std::vector<Axis> made;
    for (std::size_t i = 0; i < 3; ++i) {
        const auto member = members.at(i);
        Axis& axis = made.emplace_back(fmt("block_{}", "xyz"[i]));
        for (const std::uint32_t size : sizes.at(i).empty() ? std::vector{own.*member} : sizes.at(i))
            axis.values.emplace_back(std::to_string(size));
        axis.apply = [member](Configuration& to, const AxisValue& value) {
            to.block = to.block.value_or(Dim3{});
            (*to.block).*member = *to_integer<std::uint32_t>(std::get<std::string>(value));
        };
    }
    return made;
}

/// Walks the combinations depth first, and tests each restriction as soon as the last of its names has a value.
class SpaceWalk {
public:
    explicit SpaceWalk(const Space& space) : values_(space.parameters.size()), tests_(space.parameters.size()) {
        for (const Parameter& parameter : space.parameters) {
            variables_.push_back({parameter.name, &values_[variables_.size()]});
            std::vector<double>& numbers = numbers_.emplace_back();
            for (const std::string& value : parameter.values)
                numbers.push_back(value == "true"    ? 1
                                  : value == "false" ? 0
                                  : parameter.name == "cap" && value == "none"
                                      ? max_registers
                                      : number_in(value).value_or(number_for_word(value)));
        }
    }

    Result<> add_restriction(const std::string& restriction, const Scope& scope) {
        auto formula = scope.compile(restriction, variables_);
        if (!formula) return bad_input(fmt("In the restriction '{}': {}", restriction, formula.error().message));
        tests_[formula->variables.empty() ? 0 : std::ranges::max(formula->variables)].push_back(
            std::move(formula->evaluate));
        return {};
    }

    /// The three sizes are the parameters before the cap, which is the last.
    void keep_to(const std::vector<Dim3>& blocks) {
        std::set<std::array<double, 3>> listed;
        for (const Dim3& block : blocks) listed.insert({1.0 * block.x, 1.0 * block.y, 1.0 * block.z});
        const std::size_t x = values_.size() - 4;
        tests_[x + 2].emplace_back(
            [this, x, listed] { return listed.contains({values_[x], values_[x + 1], values_[x + 2]}) ? 1 : 0; });
    }

    /// Walks one of `parts` shares of the first parameter's values, until `take` gives false.
    bool walk(const auto& take, std::size_t part = 0, std::size_t parts = 1) {
        const std::size_t count = numbers_.front().size();
        for (std::size_t i = count * part / parts; i < count * (part + 1) / parts; ++i)
            if (!visit(take, 0, i, 0)) return false;
        return true;
    }

private:
    bool visit(const auto& take, std::size_t depth, std::size_t value, std::size_t so_far) {
        values_[depth] = numbers_[depth][value];
        for (const auto& test : tests_[depth])
            if (!(std::abs(test()) > 0)) return true;
        so_far = (so_far * numbers_[depth].size()) + value;
        if (depth + 1 == numbers_.size()) return take(static_cast<Combination>(so_far));
        for (std::size_t i = 0; i < numbers_[depth + 1].size(); ++i)
            if (!visit(take, depth + 1, i, so_far)) return false;
        return true;
    }

    std::vector<double> values_;
    std::vector<std::vector<std::function<double()>>> tests_;
    std::vector<FormulaVariable> variables_;
    std::vector<std::vector<double>> numbers_;
};

Result<std::vector<Combination>> allowed_in(const SweepSpace& made, const SweepAxes& axes, const Scope& scope) {
    std::deque<SpaceWalk> walks;
    const auto add_walk = [&](std::size_t restrictions) -> Result<> {
        SpaceWalk& walk = walks.emplace_back(made.space);
        if (!axes.blocks.empty()) walk.keep_to(axes.blocks);
        for (const std::string& restriction : std::span(axes.restrictions).first(restrictions))
            SPILLWAY_TRY(walk.add_restriction(restriction, scope));
        return {};
    };
    std::vector<std::vector<Combination>> parts(made.size > 1e5 ? core_count() : 1);
    while (walks.size() < parts.size()) SPILLWAY_TRY(add_walk(axes.restrictions.size()));
    parallel_for(parts.size(), [&](std::size_t part) {
        std::vector<Combination> found;
        const auto take = [&](Combination combination) {
            found.push_back(combination);
            return true;
        };
        walks[part].walk(take, part, parts.size());
        parts[part] = std::move(found);
    });
    std::vector<Combination> allowed;
    for (const auto& part : parts) allowed.insert(allowed.end(), part.begin(), part.end());

    for (std::size_t count = 1; allowed.empty(); ++count) {
        SPILLWAY_TRY(add_walk(count));
        if (count == axes.restrictions.size() || walks.back().walk([](Combination) { return false; }))
            return bad_input(fmt("The restriction '{}' excludes every point{}. Loosen it, or add values.",
                                 axes.restrictions[count - 1], count > 1 ? " that those before it allow" : ""));
    }
    return allowed;
}

}  // namespace

Configuration SweepSpace::configuration_of(Combination combination) const {
    Configuration configuration;
    const Coordinates at = space.coordinates_of(combination);
    for (std::size_t i = 0; i < axes.size(); ++i) axes[i].apply(configuration, axes[i].values[at[i]]);
    return configuration;
}

std::optional<Combination> SweepSpace::find(const Configuration& configuration) const {
    const std::vector<AxisChoice> chosen = parameters_of(configuration);
    Coordinates at;
    for (const Parameter& parameter : space.parameters) {
        const auto choice = std::ranges::find(chosen, parameter.name, &AxisChoice::axis);
        const auto value =
            choice == chosen.end() ? parameter.values.end() : std::ranges::find(parameter.values, choice->value);
        if (value == parameter.values.end()) return std::nullopt;
        at.push_back(value - parameter.values.begin());
    }
    const Combination combination = space.combination_of(at);
    return space.allows(combination) ? std::optional(combination) : std::nullopt;
}

Result<std::string> describe_space(const SweepAxes& axes, const Job& job) {
    constexpr double quickly_counted = 1e5;
    double count = size_of(axes.programs) *
                   size_of(std::array{block_axis(axes.blocks), cap_axis(axes.caps.value_or(usual_caps()))});
    for (const auto& sizes : axes.block_sizes) count *= static_cast<double>(std::max<std::size_t>(sizes.size(), 1));
    const bool is_counted = count <= quickly_counted;
    if (is_counted) {
        SPILLWAY_LET(space, build_space(axes, job));
        count = static_cast<double>(space.space.allowed.size());
    }
    const std::string all =
        fmt("{}{} {}", is_counted ? "" : "at most ", format_number(count), count == 1 ? "point" : "points");
    if (axes.budget && axes.budget->seconds) return fmt("{} s among {}", format_number(*axes.budget->seconds), all);
    if (axes.budget && static_cast<double>(*axes.budget->points) < count)
        return fmt("{} of {}", *axes.budget->points, all);
    return count > max_points && is_counted && !axes.budget ? Result<std::string>(too_many_points()) : all;
}

bool builds_follow_block(const Job& job) {
    return defines_see_block(job) || std::ranges::any_of(job.experiment.variants, [&](const std::string& variant) {
               return with_configuration(job, {.variant = variant}).transform(defines_see_block).value_or(false);
           });
}

bool needs_space(const SweepAxes& axes, const Job& job) {
    return axes.is_restricted() || (!axes.blocks.empty() && builds_follow_block(job));
}

Result<SweepSpace> build_space(const SweepAxes& axes, const Job& job) {
    if (axes.typed.spills_to_shared)
        return bad_input(
            "Spilling to shared memory is tried only in a plain sweep. Sweep the best point with it afterwards.");
    SweepSpace made{.axes = axes.programs};
    std::ranges::copy(block_size_axes(axes, job), std::back_inserter(made.axes));
    made.axes.push_back(cap_axis(axes.caps.value_or(usual_caps())));
    std::erase_if(made.axes, [](const Axis& axis) { return axis.values.empty(); });
    for (Axis& axis : made.axes) {
        std::set<std::string> seen;
        std::erase_if(axis.values, [&](const AxisValue& value) { return !seen.insert(text_of(value)).second; });
        std::vector<std::string> values(axis.values.size());
        std::ranges::transform(axis.values, values.begin(), text_of);
        made.space.parameters.push_back(make_parameter(axis.name, std::move(values)));
    }
    const auto& parameters = made.space.parameters;
    made.size = count_combinations(parameters);
    if (made.size > max_combinations)
        return bad_input(fmt("The axes have {} combinations, and the limit is {}. Use fewer values.",
                             format_number(made.size), format_number(max_combinations)));
    if (!axes.blocks.empty())
        made.size = made.size / count_combinations(std::span(parameters).last(4).first(3)) *
                    static_cast<double>(axes.blocks.size());

    SPILLWAY_LET(allowed, allowed_in(made, axes, scope_of(job)));
    made.space.allowed = std::move(allowed);
    return made;
}

bool is_searched(const SweepSpace& space, const SweepAxes& axes, const Job& job) {
    const std::size_t count = space.space.allowed.size();
    const bool fits_budget = !axes.budget || (axes.budget->points >= count && count <= max_points);
    return !fits_budget || (std::ranges::contains(space.axes, "block_x", &Axis::name) && builds_follow_block(job));
}

Result<SweepAxes> restricted(SweepAxes axes, const SweepSpace& space) {
    if (space.space.allowed.size() > max_points) return too_many_points();
    axes.caps = axes.caps.value_or(usual_caps());
    axes.blocks.clear();
    axes.allowed.emplace();
    for (const Combination combination : space.space.allowed) {
        const auto& block = axes.allowed->emplace_back(space.configuration_of(combination)).block;
        if (block && !std::ranges::contains(axes.blocks, *block)) axes.blocks.push_back(*block);
    }
    return axes;
}

}  // namespace spillway
