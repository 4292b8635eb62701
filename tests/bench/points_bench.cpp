#include "engine/base/text.hpp"
#include "engine/results/results_file.hpp"
#include "engine/results/verdict.hpp"
#include "tests/bench/bench.hpp"

namespace spillway::test {

void bench_many_points() {
    const Results recorded = must(read_results(test_file("fixtures/results-1.json")));
    for (const std::size_t count : {2'000, 100'000}) {
        Results results = recorded;
        results.points.assign(count, {});
        std::vector<ResultsChange> changes(count);
        for (std::size_t i = 0; i < count; ++i) {
            // They all tie, which is the most work for the verdict.
            Point& point = changes[i].points.emplace_back(i, recorded.points.back()).second;
            point.configuration.defines = {{"N", std::to_string(i)}};
        }
        const double applying = milliseconds_of([&] {
            for (const ResultsChange& change : changes) apply_change(results, change);
        });
        const double judging = milliseconds_of([&] { std::ignore = summary_of(results); });
        print({fmt("{} points: all their changes; the verdict", count), fmt("{:.1f} ms; {:.1f} ms", applying, judging),
               "", "", "the verdict in 50 ms", judging < 50});
    }
}

}  // namespace spillway::test
