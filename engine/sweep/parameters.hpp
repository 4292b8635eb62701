#pragma once

#include "engine/results/results.hpp"
#include "engine/search/space.hpp"

/// What results say of the parameters that were varied.
namespace spillway {

/// The time of a point that passed, for a unit of its declared bytes or items if that is what is compared.
[[nodiscard]] std::optional<double> cost_of(const Point& point);

/// Those that have several values among the points, with numbers in rising order.
[[nodiscard]] std::vector<Parameter> varied_parameters(const Results& results);

/// The index of the point's value; none if it has no such parameter.
[[nodiscard]] std::optional<std::size_t> value_index(const Parameter& parameter, const Point& point);

struct ParameterEffect {
    std::string name;
    double share = 0;  // estimated by the model
    std::string best_value;
    std::optional<double> loss;  // measured: how much slower the fastest point with another value is
};

/// The one that matters most first. Empty with fewer than ten timed points.
[[nodiscard]] std::vector<ParameterEffect> parameter_effects(const Results& results);

}  // namespace spillway
