// The parts of a search that need no GPU.

#include <cstdio>
#include <numeric>

#include <nlohmann/json.hpp>

#include "engine/base/parallel.hpp"
#include "engine/search/strategy.hpp"
#include "engine/source/text_file.hpp"
#include "engine/sweep/sweep_space.hpp"
#include "tests/bench/bench.hpp"

namespace spillway::test {
namespace {

struct RecordedSpace {
    Space space;
    std::map<Combination, std::optional<double>> times;
};

/// A column for each parameter, then the time, which is empty where the combination failed.
RecordedSpace read_recorded(const fs::path& path) {
    const std::string text = must(read_text_file(path, 1U << 30U)).text;
    std::vector<std::vector<std::string>> rows;
    for (const auto line : split(text, '\n'))
        if (!trim(line).empty()) rows.push_back(split_list(line));
    if (rows.size() < 2 ||
        std::ranges::any_of(rows, [&](const auto& row) { return row.size() != rows[0].size() || row.size() < 2; }))
        throw std::runtime_error("It needs a heading and rows, each with the parameters and then the time.");
    RecordedSpace recorded;
    std::vector<Coordinates> places(rows.size());
    for (std::size_t column = 0; column + 1 < rows[0].size(); ++column) {
        std::vector<std::string> values;
        for (std::size_t row = 1; row < rows.size(); ++row) {
            places[row].push_back(std::ranges::find(values, rows[row][column]) - values.begin());
            if (places[row].back() == values.size()) values.push_back(rows[row][column]);
        }
        recorded.space.parameters.push_back(make_parameter(rows[0][column], values));
    }
    if (count_combinations(recorded.space.parameters) > std::numeric_limits<Combination>::max())
        throw std::runtime_error("Its parameters have more than 2^32 combinations.");
    for (std::size_t row = 1; row < rows.size(); ++row) {
        const auto time = number_in(rows[row].back());
        recorded.times[recorded.space.combination_of(places[row])] = time > 0 ? time : std::nullopt;
    }
    for (const auto& [combination, time] : recorded.times) recorded.space.allowed.push_back(combination);
    return recorded;
}

/// The best time that the strategy finds, when each answer comes only after `at_once` - 1 more proposals.
double replay_search(const RecordedSpace& recorded, std::uint64_t seed, std::size_t points, std::size_t at_once) {
    Strategy strategy(recorded.space, seed);
    std::vector<Combination> proposed;
    double best = HUGE_VAL;
    while (const auto next = proposed.size() < points ? strategy.propose() : std::nullopt) {
        proposed.push_back(*next);
        best = std::min(best, recorded.times.at(*next).value_or(HUGE_VAL));
        if (proposed.size() < at_once) continue;
        const Combination answered = proposed[proposed.size() - at_once];
        strategy.report({answered, recorded.times.at(answered)});
    }
    return best;
}

}  // namespace

void bench_recorded_search(const fs::path& path, std::size_t at_once, std::size_t seeds) {
    constexpr std::size_t points = 100;
    const RecordedSpace recorded = read_recorded(path);
    double optimum = HUGE_VAL;
    for (const auto& [combination, time] : recorded.times) optimum = std::min(optimum, time.value_or(HUGE_VAL));
    std::vector<double> fractions(seeds);
    const double milliseconds = milliseconds_of([&] {
        parallel_for(seeds,
                     [&](std::size_t i) { fractions[i] = optimum / replay_search(recorded, i + 1, points, at_once); });
    });
    const nlohmann::ordered_json line{
        {"space", path.stem().string()},
        {"rows", recorded.times.size()},
        {"points", points},
        {"seeds", seeds},
        {"at_once", at_once},
        {"fraction_of_optimum", std::reduce(fractions.begin(), fractions.end()) / static_cast<double>(seeds)},
        {"worst", std::ranges::min(fractions)},
        {"seconds", milliseconds / 1000}};
    std::puts(line.dump().c_str());
}

void bench_large_space() {
    const Job job = job_of("__global__ void k() {}");
    const AxesText text{.vary = {"A=1:100", "B=1:100", "block_x=1:100", "block_y=1:10"},
                        .restrictions = {"block_x * block_y <= 1024", "(A * B + block_x) % 7 != block_y",
                                         "A + B + block_x + block_y > 9"}};
    const SweepAxes axes = must(parse_axes(text, job.experiment));
    const double milliseconds = milliseconds_of([&] { must(build_space(axes, job)); });
    print({"a space of 10^7 combinations, three restrictions", fmt("{:.0f} ms", milliseconds), "", "", "2 s",
           milliseconds <= 2000});
}

}  // namespace spillway::test
