#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spillway {

/// One thing that a search can choose.
struct Parameter {
    std::string name;
    std::vector<std::string> values;
    std::vector<double> numbers;  // the same; empty unless all are numbers
};

/// Among numbers, "none" is no limit, and so lies beyond the largest.
[[nodiscard]] Parameter make_parameter(std::string name, std::vector<std::string> values);

/// A value of each parameter, as one number in which the last parameter changes fastest.
using Combination = std::uint32_t;

/// An index into each parameter's values.
using Coordinates = std::vector<std::uint32_t>;

inline constexpr double max_combinations = 1e8;

/// What a combination cost, such as its time; none if it failed.
struct Observation {
    Combination combination = 0;
    std::optional<double> cost;
};

/// The combinations of some parameters that no restriction excludes.
struct Space {
    std::vector<Parameter> parameters;
    std::vector<Combination> allowed;  // in rising order

    [[nodiscard]] Coordinates coordinates_of(Combination combination) const;
    [[nodiscard]] Combination combination_of(const Coordinates& coordinates) const;
    [[nodiscard]] bool allows(Combination combination) const;

    /// The allowed ones that differ from it in one parameter.
    [[nodiscard]] std::vector<Combination> neighbours_of(Combination combination) const;

    /// The same but for each limit, which is as high as the space allows. A limit is a parameter that can be "none".
    [[nodiscard]] Combination loosened(Combination combination) const;
};

/// Before any restriction.
[[nodiscard]] double count_combinations(std::span<const Parameter> parameters);

/// None if it is not a plain number.
[[nodiscard]] std::optional<double> number_in(const std::string& value);

}  // namespace spillway
