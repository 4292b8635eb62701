#include "engine/search/model.hpp"

#include <algorithm>
#include <numbers>

#include <Eigen/Cholesky>

namespace spillway {
namespace {

using Eigen::ArrayXXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

/// Each is on a scale without bounds, and has a normal prior.
struct Weights {
    float importance = -0.6F;           // a logit; most parameters matter little
    float length = -0.7F;               // a logarithm; the parameter's whole range is 1
    float across_powers_of_two = 0.4F;  // a logit: how alike a power of two and another number are

    [[nodiscard]] float log_prior() const {
        const Weights usual;
        const auto term = [](float distance, float deviation) {
            return distance * distance / (-2 * deviation * deviation);
        };
        return term(importance - usual.importance, 1.2F) + term(length - usual.length, 0.7F) +
               term(across_powers_of_two - usual.across_powers_of_two, 1.2F);
    }
};

constexpr float usual_log_noise = -3.9F;  // a variance of 2% of the signal's

float logistic(float logit) {
    return 1 / (1 + std::exp(-logit));
}

/// One parameter, as the model sees it.
struct Dimension {
    std::size_t parameter = 0;
    std::size_t count = 0;
    std::vector<float> positions;  // from 0 to 1; empty if its values have no order
    std::vector<bool> powers_of_two;
    Weights weights;

    Dimension(const Space& space, std::size_t index) : parameter(index), count(space.parameters[index].values.size()) {
        const std::vector<double>& numbers = space.parameters[index].numbers;
        if (numbers.size() <= 2) return;
        const auto [least, most] = std::ranges::minmax(numbers);
        const auto scaled = [&](double number) { return least > 0 ? std::log(number) : number; };
        for (const double number : numbers) {
            positions.push_back(
                static_cast<float>((scaled(number) - scaled(least)) / std::max(scaled(most) - scaled(least), 1e-9)));
            powers_of_two.push_back(number > 0 && std::log2(number) == std::round(std::log2(number)));
        }
    }

    /// How alike one value is to each: a Matern 3/2 kernel, mixed with a constant.
    [[nodiscard]] VectorXf likeness_to(std::uint32_t value) const {
        const float importance = logistic(weights.importance);
        const float across = logistic(weights.across_powers_of_two);
        const float scale = std::numbers::sqrt3_v<float> / std::exp(weights.length);
        VectorXf likeness = VectorXf::Constant(static_cast<Index>(count), 1 - importance);
        for (std::size_t other = 0; other < positions.size(); ++other) {
            const float distance = scale * std::abs(positions[other] - positions[value]);
            likeness[static_cast<Index>(other)] += importance * (1 + distance) * std::exp(-distance) *
                                                   (powers_of_two[other] == powers_of_two[value] ? 1 : across);
        }
        likeness[value] = 1;
        return likeness;
    }

    [[nodiscard]] ArrayXXf likeness_among(const std::vector<std::uint32_t>& values) const {
        const auto size = std::ssize(values);
        ArrayXXf all(size, size);
        for (Index i = 0; i < size; ++i) {
            const Index first = std::ranges::find(values, values[i]) - values.begin();
            if (first < i)
                all.col(i) = all.col(first);
            else
                all.col(i) = likeness_to(values[i])(values);
        }
        return all;
    }
};

/// With the signal's variance at its most likely.
float log_likelihood(const ArrayXXf& likeness, float log_noise, const VectorXf& centred) {
    MatrixXf covariance = likeness.matrix();
    covariance.diagonal().array() += std::exp(log_noise);
    const Eigen::LLT<Eigen::Ref<MatrixXf>> factors(covariance);
    if (factors.info() != Eigen::Success) return std::numeric_limits<float>::lowest();
    return (-0.5F * static_cast<float>(centred.size()) *
            std::log(factors.matrixL().solve(centred).squaredNorm() + 1e-9F)) -
           covariance.diagonal().array().log().sum();
}

}  // namespace

struct Model::State {
    const Space& space;
    std::vector<Dimension> dimensions;
    float log_noise = usual_log_noise;

    std::vector<std::vector<std::uint32_t>> candidates;  // for each dimension
    VectorXf variances;
    std::vector<Index> points;
    MatrixXf factors;  // a column for each point: the candidates' rows of the Cholesky factor
    std::vector<float> diagonal;

    [[nodiscard]] std::vector<std::vector<std::uint32_t>> by_dimension(
        std::span<const Combination> combinations) const {
        std::vector<std::vector<std::uint32_t>> values(dimensions.size());
        for (const Combination combination : combinations) {
            const Coordinates at = space.coordinates_of(combination);
            for (std::size_t i = 0; i < dimensions.size(); ++i) values[i].push_back(at[dimensions[i].parameter]);
        }
        return values;
    }
};

Model::Model(const Space& space) : state_(new State{space}) {
    for (std::size_t i = 0; i < space.parameters.size(); ++i)
        if (space.parameters[i].values.size() > 1) state_->dimensions.emplace_back(space, i);
}

Model::~Model() = default;

void Model::learn(std::span<const Combination> known, std::span<const float> scores, std::mt19937_64& random) {
    auto& dimensions = state_->dimensions;
    VectorXf centred = Eigen::Map<const VectorXf>(scores.data(), std::ssize(scores));
    centred.array() -= centred.mean();
    const auto values = state_->by_dimension(known);
    std::vector<ArrayXXf> parts;
    ArrayXXf likeness = ArrayXXf::Ones(centred.size(), centred.size());
    for (std::size_t i = 0; i < dimensions.size(); ++i)
        likeness *= parts.emplace_back(dimensions[i].likeness_among(values[i]));

    float present = log_likelihood(likeness, state_->log_noise, centred);
    const auto step = [&](float deviation) { return std::normal_distribution<float>(0, deviation)(random); };
    const auto accepts = [&](float likelihood, float prior_gain) {
        const bool is_accepted = likelihood - present + prior_gain > -std::exponential_distribution<float>()(random);
        if (is_accepted) present = likelihood;
        return is_accepted;
    };
    for (int pass = 0; pass < 2; ++pass) {
        for (std::size_t i = 0; i < dimensions.size(); ++i) {
            Dimension tried = dimensions[i];
            tried.weights.importance += step(0.7F);
            tried.weights.length += step(0.4F);
            tried.weights.across_powers_of_two += step(0.7F);
            ArrayXXf part = tried.likeness_among(values[i]);
            ArrayXXf changed = likeness / parts[i] * part;
            if (!accepts(log_likelihood(changed, state_->log_noise, centred),
                         tried.weights.log_prior() - dimensions[i].weights.log_prior()))
                continue;
            dimensions[i] = std::move(tried);
            parts[i] = std::move(part);
            likeness = std::move(changed);
        }
        const float from = state_->log_noise - usual_log_noise;
        const float to = from + step(0.7F);
        if (accepts(log_likelihood(likeness, usual_log_noise + to, centred), ((from * from) - (to * to)) / 2))
            state_->log_noise = usual_log_noise + to;
    }
}

void Model::set_candidates(std::span<const Combination> candidates) {
    state_->candidates = state_->by_dimension(candidates);
    state_->variances = VectorXf::Ones(std::ssize(candidates));
    state_->points.clear();
    state_->diagonal.clear();
    if (state_->factors.rows() != std::ssize(candidates))
        state_->factors.resize(std::ssize(candidates), state_->factors.cols());
}

void Model::add_point(std::size_t candidate) {
    State& state = *state_;
    const auto row = static_cast<Index>(candidate);
    const auto count = std::ssize(state.points);
    if (count == state.factors.cols()) state.factors.conservativeResize(Eigen::NoChange, count + 32);
    VectorXf likeness = VectorXf::Ones(state.variances.size());
    for (std::size_t i = 0; i < state.dimensions.size(); ++i) {
        const VectorXf to_each = state.dimensions[i].likeness_to(state.candidates[i][candidate]);
        const std::uint32_t* value = state.candidates[i].data();
        for (float& each : std::span(likeness.data(), likeness.size())) each *= to_each[*value++];
    }
    const float diagonal = std::sqrt(std::max(state.variances[row], 0.0F) + std::exp(state.log_noise));
    const VectorXf own = state.factors.row(row).head(count);
    likeness.noalias() -= state.factors.leftCols(count) * own;
    state.factors.col(count) = likeness / diagonal;
    state.variances -= state.factors.col(count).cwiseAbs2();
    state.points.push_back(row);
    state.diagonal.push_back(diagonal);
}

Model::Prediction Model::predict(std::span<const float> scores) const {
    const State& state = *state_;
    float sum = 0;
    float known = 0;
    for (const float score : scores)
        if (!std::isnan(score)) {
            sum += score;
            ++known;
        }
    const float mean = sum / known;
    // A point that is awaited is taken to turn out as predicted, which leaves the means as they are.
    VectorXf surprises = VectorXf::Zero(std::ssize(scores));
    for (Index i = 0; i < surprises.size(); ++i)
        if (!std::isnan(scores[i]))
            surprises[i] = (scores[i] - mean - state.factors.row(state.points[i]).head(i).dot(surprises.head(i))) /
                           state.diagonal[i];
    const VectorXf means = (state.factors.leftCols(surprises.size()) * surprises).array() + mean;
    const VectorXf deviations =
        (state.variances.array().max(1e-9F) * std::max(surprises.squaredNorm() / known, 1e-9F)).sqrt();
    return {{means.begin(), means.end()}, {deviations.begin(), deviations.end()}};
}

}  // namespace spillway
