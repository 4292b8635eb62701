#include "engine/search/importance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/search/model.hpp"

namespace spillway {

std::vector<double> importance_of(const Space& space, std::vector<Observation> observations) {
    constexpr std::size_t good_points = 10;
    constexpr std::size_t most_points = 150;
    constexpr std::size_t most_values = 16;
    // A failure has no speed to compare, and says little of how much a parameter matters where it works.
    std::erase_if(observations, [](const Observation& each) { return !each.cost; });
    if (observations.size() < good_points) return {};
    std::ranges::sort(observations, {}, &Observation::cost);
    std::vector<Combination> candidates;
    std::vector<float> speeds;
    const std::size_t known = std::min(observations.size(), most_points);
    for (std::size_t i = 0; i < known; ++i) {
        const Observation& each = observations[i < good_points ? i : i * observations.size() / known];
        candidates.push_back(each.combination);
        speeds.push_back(static_cast<float>(*observations.front().cost / *each.cost));
    }
    Model model(space);
    std::mt19937_64 random;  // NOLINT(bugprone-random-generator-seed): the same results give the same figures
    for (int i = 0; i < 15; ++i) model.learn(candidates, speeds, random);

    struct Change {
        std::size_t from = 0;
        std::size_t parameter = 0;
        double weight = 0;
    };
    std::vector<Change> changes;
    for (std::size_t from = 0; from < good_points; ++from)
        for (std::size_t parameter = 0; parameter < space.parameters.size(); ++parameter) {
            Coordinates at = space.coordinates_of(candidates[from]);
            const std::size_t count = space.parameters[parameter].values.size();
            const std::size_t tried = std::min(count, most_values);
            for (std::size_t i = 0; i < tried && count > 1; ++i) {
                at[parameter] = static_cast<std::uint32_t>(i * count / tried);
                candidates.push_back(space.combination_of(at));
                changes.push_back({from, parameter, 1 / static_cast<double>(tried - 1)});
            }
        }
    model.set_candidates(candidates);
    for (std::size_t i = 0; i < known; ++i) model.add_point(i);
    const std::vector<float> predicted = model.predict(speeds).means;
    std::vector<double> shares(space.parameters.size());
    for (std::size_t i = 0; i < changes.size(); ++i)
        shares[changes[i].parameter] += changes[i].weight * std::abs(predicted[known + i] - predicted[changes[i].from]);
    const double sum = std::reduce(shares.begin(), shares.end());
    if (sum < 1e-6) return {};
    for (double& share : shares) share /= sum;
    return shares;
}

}  // namespace spillway
