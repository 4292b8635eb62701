#include "engine/search/space.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace spillway {

Parameter make_parameter(std::string name, std::vector<std::string> values) {
    double largest = 1;
    for (const std::string& value : values) largest = std::max(largest, number_in(value).value_or(1));
    std::vector<double> numbers;
    for (const std::string& value : values)
        if (const auto number = value == "none" ? 1.5 * largest : number_in(value)) numbers.push_back(*number);
    if (numbers.size() != values.size()) numbers.clear();
    return {std::move(name), std::move(values), std::move(numbers)};
}

Coordinates Space::coordinates_of(Combination combination) const {
    Coordinates coordinates(parameters.size());
    for (std::size_t i = parameters.size(); i-- > 0;) {
        const auto count = static_cast<Combination>(parameters[i].values.size());
        coordinates[i] = combination % count;
        combination /= count;
    }
    return coordinates;
}

Combination Space::combination_of(const Coordinates& coordinates) const {
    Combination combination = 0;
    for (std::size_t i = 0; i < parameters.size(); ++i)
        combination = (combination * static_cast<Combination>(parameters[i].values.size())) + coordinates[i];
    return combination;
}

bool Space::allows(Combination combination) const {
    return std::ranges::binary_search(allowed, combination);
}

std::vector<Combination> Space::neighbours_of(Combination combination) const {
    std::vector<Combination> found;
    Coordinates at = coordinates_of(combination);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const std::uint32_t own = at[i];
        for (at[i] = 0; at[i] < parameters[i].values.size(); ++at[i])
            if (at[i] != own && allows(combination_of(at))) found.push_back(combination_of(at));
        at[i] = own;
    }
    return found;
}

Combination Space::loosened(Combination combination) const {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const std::vector<double>& numbers = parameters[i].numbers;
        if (numbers.empty() || !std::ranges::contains(parameters[i].values, "none")) continue;
        Coordinates at = coordinates_of(combination);
        double highest = numbers[at[i]];
        for (at[i] = 0; at[i] < numbers.size(); ++at[i]) {
            if (numbers[at[i]] <= highest || !allows(combination_of(at))) continue;
            highest = numbers[at[i]];
            combination = combination_of(at);
        }
    }
    return combination;
}

double count_combinations(std::span<const Parameter> parameters) {
    double count = 1;
    for (const Parameter& parameter : parameters) count *= static_cast<double>(parameter.values.size());
    return count;
}

std::optional<double> number_in(const std::string& value) {
    double number = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
    return error == std::errc() && end == value.data() + value.size() && std::isfinite(number) ? std::optional(number)
                                                                                               : std::nullopt;
}

}  // namespace spillway
