#pragma once

#include <memory>
#include <random>

#include "engine/search/space.hpp"

namespace spillway {

/// A Gaussian process over a space's combinations. Two are alike to the extent that each parameter's values are: by
/// their ratio, by whether both are powers of two, and by how much that parameter has been seen to matter.
class Model {
public:
    explicit Model(const Space& space);
    Model(const Model&) = delete;
    ~Model();

    /// Moves the weights of the parameters a few steps of a Markov chain towards those that explain `scores`. Drawing
    /// them, and not optimising them, keeps a search from being sure too early.
    void learn(std::span<const Combination> known, std::span<const float> scores, std::mt19937_64& random);

    /// Starts predictions for these, with no point given.
    void set_candidates(std::span<const Combination> candidates);

    /// Says that a candidate has been measured, or soon will be. That lowers the uncertainty around it.
    void add_point(std::size_t candidate);

    struct Prediction {
        std::vector<float> means;
        std::vector<float> deviations;
    };

    /// For each candidate. `scores` are those of the points as they were added; NaN where one is still awaited.
    [[nodiscard]] Prediction predict(std::span<const float> scores) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// From 0 to 1 for the best. Its square stretches the good end, where the differences matter.
[[nodiscard]] inline float score_of(double cost, double least_cost) {
    return static_cast<float>(least_cost * least_cost / (cost * cost));
}

}  // namespace spillway
