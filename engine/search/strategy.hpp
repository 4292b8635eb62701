#pragma once

#include <map>

#include "engine/search/model.hpp"

namespace spillway {

/// Chooses the combinations to try: a few at random, then each time the one that the model expects to improve most on
/// the best. Several may be out at once, and they are then chosen apart from one another.
class Strategy {
public:
    Strategy(const Space& space, std::uint64_t seed) : space_(space), model_(space), random_(seed) {}

    /// None once all have been proposed.
    [[nodiscard]] std::optional<Combination> propose();

    /// It need not have been proposed.
    void report(const Observation& observation);

private:
    struct Tried {
        std::optional<double> cost;
        bool is_known = false;
    };

    [[nodiscard]] Combination at_random();
    [[nodiscard]] std::optional<Combination> by_model();
    [[nodiscard]] std::vector<float> scores_of(std::span<const Combination> combinations) const;
    void refit();

    const Space& space_;
    Model model_;
    std::mt19937_64 random_;
    std::map<Combination, Tried> tried_;
    std::size_t known_ = 0;
    std::optional<double> least_cost_;

    std::vector<Combination> candidates_;  // in rising order
    std::vector<bool> is_taken_;
    std::vector<Combination> modelled_;  // in the order that the model has them
    std::size_t next_fit_at_ = 0;        // tried
};

}  // namespace spillway
