#include <set>

#include "engine/base/parallel.hpp"
#include "engine/results/measures.hpp"
#include "engine/results/results_file.hpp"
#include "engine/search/importance.hpp"
#include "engine/search/strategy.hpp"
#include "engine/sweep/recommendation.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/sweep/sweep_space.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

Result<SweepSpace> space_of(const AxesText& text, const std::string& experiment = {}) {
    const Job job = job_of("constexpr int warp = 32;\n__global__ void k() {}", experiment);
    return build_space(must(parse_axes(text, job.experiment)), job);
}

TEST(Spaces, AllowExactlyWhatTheRestrictionsDo) {
    const SweepSpace made = must(space_of({.caps = "64,none",
                                           .vary = {"TILE=16:128:16", "block_x=8,16,32,64", "block_y=1:32"},
                                           .restrictions = {"TILE % block_x == 0 && block_x * block_y >= warp"}},
                                          "sweep.restrictions = ['block_x * block_y * cap <= 65536']"));
    std::vector<std::string> wanted;
    for (unsigned tile = 16; tile <= 128; tile += 16)
        for (const unsigned x : {8, 16, 32, 64})
            for (unsigned y = 1; y <= 32; ++y)
                for (const Cap cap : {Cap(64), Cap()})
                    if (tile % x == 0 && x * y >= 32 && x * y * cap.value_or(255) <= 65536)
                        wanted.push_back(
                            label_of({.cap = cap, .defines = {{"TILE", std::to_string(tile)}}, .block = Dim3{x, y}}));
    std::vector<std::string> allowed;
    for (const Combination each : made.space.allowed) {
        allowed.push_back(label_of(made.configuration_of(each)));
        EXPECT_EQ(made.find(made.configuration_of(each)), each);
    }
    EXPECT_EQ(allowed, wanted);
    EXPECT_EQ(made.size, 8 * 4 * 32 * 2);
}

TEST(Spaces, ErrorsNameTheRestriction) {
    EXPECT_THAT(error_of(space_of({.vary = {"A=1:9"}, .restrictions = {"A > 4", "A < 3", "A != 7"}})),
                HasSubstr("'A < 3' excludes every point that those before it allow"));
    EXPECT_THAT(error_of(space_of({.vary = {"A=1:9"}, .restrictions = {"B > 4"}})),
                AllOf(HasSubstr("'B > 4'"), HasSubstr("'B'")));
    EXPECT_THAT(error_of(space_of({.vary = {"A=1:999", "B=1:999", "C=1:999"}, .budget = "9"})),
                HasSubstr("the limit is 100,000,000"));
}

TEST(Spaces, ALargeOneIsInOrder) {
    const SweepSpace made = must(space_of({.vary = {"A=1:7", "B=1:150", "C=1:150"}, .restrictions = {"B == C"}}));
    EXPECT_EQ(made.space.allowed.size(), 7 * 150);
    EXPECT_TRUE(std::ranges::is_sorted(made.space.allowed));
}

/// 16,384 combinations. The second parameter matters most, the last not at all, and a quarter of them fail.
struct Bowl {
    Space space;

    Bowl() {
        std::vector<std::string> values;
        for (int i = 1; i <= 16; ++i) values.push_back(std::to_string(i));
        space.parameters = {make_parameter("a", values), make_parameter("b", values), make_parameter("c", values),
                            make_parameter("d", {"w", "x", "y", "z"})};
        space.allowed.resize(16384);
        std::ranges::iota(space.allowed, 0U);
    }

    [[nodiscard]] std::optional<double> cost(Combination combination) const {
        const Coordinates at = space.coordinates_of(combination);
        const auto off = [&](std::size_t i, double best) { return std::abs(std::log((at[i] + 1) / best)); };
        if (at[0] >= 12) return none;
        return 1 + (0.3 * off(0, 6)) + (2 * off(1, 11)) + (0.3 * off(2, 3));
    }

    [[nodiscard]] std::vector<Observation> search(std::uint64_t seed, std::size_t points) const {
        Strategy strategy(space, seed);
        std::vector<Observation> seen;
        while (const auto next = seen.size() < points ? strategy.propose() : none)
            strategy.report(seen.emplace_back(*next, cost(*next)));
        return seen;
    }
};

TEST(Strategies, FindWhatChanceWouldNotAndSayWhatMattered) {
    const Bowl bowl;
    const auto seen = bowl.search(1, 70);
    double best = HUGE_VAL;
    for (const Observation& each : seen) best = std::min(best, each.cost.value_or(HUGE_VAL));
    EXPECT_LT(best, 1.06);  // as one combination in 1,400 is
    EXPECT_LT(std::ranges::count_if(seen, [](const Observation& each) { return !each.cost; }), 12);
    const auto shares = importance_of(bowl.space, seen);
    EXPECT_EQ(std::ranges::max_element(shares) - shares.begin(), 1);
    EXPECT_EQ(std::ranges::min_element(shares) - shares.begin(), 3);
}

TEST(Strategies, FollowTheSeedAndProposeEachAllowedPointOnce) {
    Bowl bowl;
    std::erase_if(bowl.space.allowed, [](Combination each) { return each % 401 != 0; });
    const auto order = [&](std::uint64_t seed) {
        std::vector<Combination> proposed;
        for (const Observation& each : bowl.search(seed, 1000)) proposed.push_back(each.combination);
        return proposed;
    };
    EXPECT_THAT(order(1), testing::UnorderedElementsAreArray(bowl.space.allowed));
    EXPECT_EQ(order(1), order(1));
    EXPECT_NE(order(1), order(2));
}

TEST(Strategies, StartWithTheHighestCapThatIsAllowed) {
    Space space{{make_parameter("tile", {"1", "2", "3", "4"}), make_parameter("cap", {"64", "none", "128"})},
                {0, 1, 2, 3, 4, 5, 6, 8, 9}};
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        Strategy strategy(space, seed);
        EXPECT_THAT(strategy.propose().value(), testing::AnyOf(1, 4, 8, 9));
        std::size_t proposed = 1;
        while (strategy.propose()) ++proposed;
        EXPECT_EQ(proposed, space.allowed.size());
    }
}

/// The test double takes the first argument as microseconds, or as a way to fail.
class Searching : public testing::Test {
protected:
    Results search(const AxesText& text, const std::optional<Results>& earlier = none,
                   const SweepObserver& observer = {}) {
        Launcher launcher(fake_worker(scratch / "log"));
        SweepRequest request{job, must(parse_axes(text, job.experiment)), must(launcher.gpus()).front()};
        if (earlier) request = must(resuming(request, std::make_shared<const Results>(*earlier)));
        return must(run_sweep(pool(), launcher, request, stop.get_token(), observer));
    }

    static std::set<std::string> labels_in(const Results& results) {
        std::set<std::string> labels;
        for (const Point& point : results.points) labels.insert(label_of(point.configuration));
        return labels;
    }

    Scratch scratch;
    Job job = job_of(mode_kernel,
                     "compile.defines = ['A=9', 'B=8']\nargs.mode = '1000 + 400 * abs(A - 3) + 200 * B'\n"
                     "work.flops = 4e9");
    std::stop_source stop;
};

TEST_F(Searching, KeepsToTheBudgetAndSaysThatThereMayBeBetter) {
    const Results results = search({.vary = {"A=1:9", "B=1:9"}, .restrictions = {"A != B"}, .budget = "16"});
    EXPECT_EQ(labels_in(results).size(), 16U);
    for (const Point& point : results.points)
        EXPECT_NE(point.configuration.defines.at(0).value, point.configuration.defines.at(1).value);
    EXPECT_DOUBLE_EQ(results.default_point->times->median_ms, 5.0);
    EXPECT_THAT(summary_of(results), HasSubstr("the best found in 16 of 72 points"));
    EXPECT_EQ(to_json(must(read_results(scratch.write("r.json", to_json(results))))), to_json(results));

    const auto& best = results.points.at(best_point(results).value()).configuration.defines;
    const Recommendation recommendation = recommendation_for(results).value();
    EXPECT_EQ(recommendation.flags, fmt("-DA={} -DB={}", best[0].value, best[1].value));
    const Experiment applied =
        must(apply_edits(job.experiment, must(application_of(recommendation, results, job.experiment)).settings));
    EXPECT_THAT(applied.settings.at("compile.defines").items, ElementsAre("A=" + best[0].value, "B=" + best[1].value));
}

TEST_F(Searching, ASpaceWithinTheBudgetIsSweptWhole) {
    const Results results = search({.vary = {"A=1:3", "B=1:2"}, .restrictions = {"A != B"}, .budget = "16"});
    EXPECT_THAT(statuses_of(results), AllOf(testing::SizeIs(4), testing::Each(Status::ok)));
    EXPECT_THAT(summary_of(results), Not(HasSubstr("best found")));
}

TEST_F(Searching, ASpaceWithinTheBudgetIsSearchedIfItIsTooLargeToSweepWhole) {
    const Results cut =
        search({.vary = {"A=1:60", "B=1:50"}, .budget = "3000"}, none, watching([&](const Results& so_far) {
                   if (so_far.points.size() == 2) stop.request_stop();
               }));
    EXPECT_TRUE(cut.is_search());
    Results full = cut;
    full.points.resize(max_search_points, cut.points.at(0));
    EXPECT_EQ(must(read_results(scratch.write("r.json", to_json(full)))).points.size(), max_search_points);
}

TEST_F(Searching, IdenticalBuildsAreLaunchedOnce) {
    const Results results = search({.vary = {"UNUSED=1:50", "B=1,5"}, .budget = "12"});
    EXPECT_THAT(statuses_of(results), testing::Each(Status::ok));
    EXPECT_EQ(std::ranges::count_if(results.points, [](const Point& point) { return !point.same_as; }), 2);
    EXPECT_EQ(split(replace_all(scratch.read("log"), "launch 4400", "@"), '@').size(), 2U);
}

TEST_F(Searching, ParameterTypesAreReadOnceThoughTheSourceHasConstants) {
    job = job_of(fmt("// {}\nconstexpr int twice = 2 * A;\n", (scratch / "unique").string()) +
                     "__global__ void k(int mode, float* out) { out[threadIdx.x] = mode * twice; }",
                 "compile.defines = ['A=1']\nargs.mode = 1000");
    const std::size_t points = 12 * static_cast<std::size_t>(core_count());
    const std::size_t before = pool().compiles_run();
    EXPECT_THAT(statuses_of(search({.vary = {"A=1:2000"}, .budget = std::to_string(points)})),
                testing::Each(Status::ok));
    EXPECT_LT(pool().compiles_run() - before, points * 3 / 2);
}

TEST_F(Searching, FailedPointsAreKeptAndNeverWin) {
    job = job_of(std::string("static_assert(A != 4);\n") + mode_kernel,
                 "compile.defines = ['A=9000', 'B=1']\nargs.mode = 'A'\nwork.flops = 4e9");
    const Results results = search({.vary = {"A=1,3,4,2000", "B=1:4"}, .budget = "15"});
    for (const Status status : {Status::fault, Status::mismatch, Status::compile_error})
        EXPECT_THAT(statuses_of(results), Contains(status));
    EXPECT_EQ(results.points.at(best_point(results).value()).configuration.defines.at(0).value, "2000");
}

TEST_F(Searching, GoesOnWhereItStoppedAndFurtherWithMoreBudget) {
    const Results cut = search({.vary = {"A=1:9", "B=1:9"}, .budget = "10"}, none, watching([&](const Results& so_far) {
                                   if (so_far.points.size() == 4) stop.request_stop();
                               }));
    ASSERT_TRUE(can_resume(cut));
    stop = {};
    const Results whole = search({}, must(read_results(scratch.write("r.json", to_json(cut)))));
    EXPECT_EQ(labels_in(whole).size(), 10U);
    EXPECT_THAT(labels_in(whole), testing::IsSupersetOf(labels_in(cut)));
    EXPECT_FALSE(can_resume(whole));
    EXPECT_THAT(labels_in(search({.budget = "13"}, whole)),
                AllOf(testing::SizeIs(13), testing::IsSupersetOf(labels_in(whole))));
}

TEST_F(Searching, TemplateArgumentsAndBlockSizesReachTheCode) {
    job = job_of(
        "template <int N> __global__ void k(int mode, float* out) {\n"
        "    __shared__ float s[N * WIDTH];\n    s[threadIdx.x] = mode;\n    __syncthreads();\n"
        "    out[threadIdx.x] = s[mode];\n}",
        "kernel = 'k<1>'\ncompile.defines = ['WIDTH=block_x']\nlaunch.block = [32]\nargs.mode = 1000");
    job.kernel = "k<1>";
    const Results results = search({.vary = {"N=1,3", "block_x=32,64"}});
    std::multiset<int> shared;
    for (const Point& point : results.points) shared.insert(point.resources->shared_bytes);
    EXPECT_THAT(shared, ElementsAre(128, 256, 384, 768));
}

}  // namespace
}  // namespace spillway::test
