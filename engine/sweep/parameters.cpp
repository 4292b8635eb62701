#include "engine/sweep/parameters.hpp"

#include <cmath>

#include "engine/results/measures.hpp"
#include "engine/search/importance.hpp"

namespace spillway {

std::optional<double> cost_of(const Point& point) {
    if (point.status != Status::ok || !point.times || point.has_different_output ||
        point.configuration.padding_bytes > 0)
        return std::nullopt;
    const Work& work = point.work;
    return point.times->median_ms /
           (work.flops && !point.flops_are_counted ? 1 : work.bytes.value_or(work.items.value_or(1)));
}

std::vector<Parameter> varied_parameters(const Results& results) {
    std::vector<Parameter> all;
    for (const Point& point : results.points)
        for (const auto& [name, value] : parameters_of(point.configuration)) {
            auto known = std::ranges::find(all, name, &Parameter::name);
            if (known == all.end()) known = all.insert(known, {name});
            if (!std::ranges::contains(known->values, value)) known->values.push_back(value);
        }
    std::erase_if(all, [](const Parameter& parameter) { return parameter.values.size() < 2; });
    for (Parameter& parameter : all) {
        std::ranges::stable_sort(parameter.values, {},
                                 [](const std::string& value) { return number_in(value).value_or(HUGE_VAL); });
        parameter = make_parameter(parameter.name, parameter.values);
    }
    return all;
}

std::optional<std::size_t> value_index(const Parameter& parameter, const Point& point) {
    for (const auto& [name, value] : parameters_of(point.configuration))
        if (name == parameter.name) return std::ranges::find(parameter.values, value) - parameter.values.begin();
    return std::nullopt;
}

std::vector<ParameterEffect> parameter_effects(const Results& results) {
    const Space space{varied_parameters(results)};
    const auto best = leading_point(results);
    if (!best || count_combinations(space.parameters) > max_combinations) return {};
    const auto coordinates_of = [&](const Point& point) {
        Coordinates at;
        for (const Parameter& parameter : space.parameters) at.push_back(value_index(parameter, point).value_or(0));
        return at;
    };
    std::vector<Observation> observations;
    observations.reserve(results.points.size());
    for (const Point& point : results.points)
        observations.push_back({space.combination_of(coordinates_of(point)), cost_of(point)});
    const std::vector<double> shares = importance_of(space, observations);

    const Coordinates best_at = coordinates_of(results.points[*best]);
    std::vector<ParameterEffect> effects;
    for (std::size_t i = 0; i < shares.size(); ++i) {
        ParameterEffect& effect =
            effects.emplace_back(space.parameters[i].name, shares[i], space.parameters[i].values[best_at[i]]);
        for (const auto& [combination, cost] : observations)
            if (cost && space.coordinates_of(combination)[i] != best_at[i])
                effect.loss =
                    std::min(effect.loss.value_or(HUGE_VAL), std::max((*cost / *observations[*best].cost) - 1, 0.0));
    }
    std::ranges::stable_sort(effects, std::greater(), &ParameterEffect::share);
    return effects;
}

}  // namespace spillway
