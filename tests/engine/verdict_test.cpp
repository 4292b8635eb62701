#include "engine/report/sweep_text.hpp"
#include "engine/results/results_file.hpp"
#include "engine/source/kernel_edits.hpp"
#include "engine/sweep/recommendation.hpp"
#include "engine/table/table.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

Point timed(const Configuration& configuration, double milliseconds, double occupancy = 0.25, double flops = 1e9) {
    std::vector<double> samples;
    for (int i = -10; i <= 10; ++i) samples.push_back(milliseconds * (1 + (i * 0.0004)));
    return {.configuration = configuration,
            .resources = Resources{32},
            .occupancy = Occupancy{.fraction = occupancy},
            .status = Status::ok,
            .is_pending = false,
            .work = {flops},
            .times = summarize(samples)};
}

Results results_of(std::vector<Point> points, const Point& default_point = timed({}, 10)) {
    return {.points = std::move(points), .default_point = default_point};
}

TEST(Verdict, NamesTheBestItsGainItsTiesAndThePartOfOccupancy) {
    const std::string sentence = summary_of(results_of({timed({32}, 20, 1), timed({104}, 8.04), timed({112}, 8)}));
    EXPECT_THAT(
        sentence,
        testing::MatchesRegex(
            R"(Fastest: cap 112, at 125 GFLOP/s, 25.0% faster than the source as written \(24\..% to 25\..%\), )"
            "tied with cap 104; occupancy is not the reason, as both have 25%."));
    EXPECT_THAT(summary_of(results_of({timed({255}, 4, 0.125)})),
                AllOf(HasSubstr("2.50 times as fast"), testing::EndsWith("; its occupancy is 12.5% against 25%.")));
}

TEST(Verdict, OneLaunchGivesNoInterval) {
    Point once = timed({112}, 8);
    once.times->samples_ms = {8};
    const Results results = results_of({once});
    EXPECT_FALSE(verdict_on(results)->gain->interval);
    EXPECT_THAT(summary_of(results), HasSubstr("25.0% faster than the source as written (one launch gives no"));
}

TEST(Verdict, OccupancyIsTheReasonOnlyWhereTakingItAwayTakesTheGain) {
    const auto reason = [](std::vector<Point> more) {
        more.push_back(timed({64}, 8, 0.5));
        return verdict_on(results_of(more))->occupancy_is_reason;
    };
    EXPECT_EQ(reason({}), Reason::likely);
    EXPECT_EQ(reason({timed({.cap = 64, .padding_bytes = 1}, 9.8)}), Reason::yes);
    EXPECT_EQ(reason({timed({.cap = 64, .padding_bytes = 1}, 8.1)}), Reason::no);
    EXPECT_EQ(reason({timed({.cap = 64, .padding_bytes = 1}, 8.1, 0.125)}), Reason::no);
}

TEST(Verdict, LowerOccupancyIsTheReasonWherePaddingTheSourceGivesTheGain) {
    const auto with = [](std::vector<Point> more) {
        more.push_back(timed({255}, 8, 0.125));
        return results_of(more);
    };
    const auto reason = [&](std::vector<Point> more) { return verdict_on(with(std::move(more)))->occupancy_is_reason; };
    EXPECT_EQ(reason({}), std::nullopt);
    EXPECT_EQ(reason({timed({.padding_bytes = 1}, 8.2, 0.125)}), Reason::yes);
    EXPECT_EQ(reason({timed({.padding_bytes = 1}, 11, 0.125)}), Reason::no);
    EXPECT_EQ(reason({timed({.padding_bytes = 1}, 8.2, 0.1875)}), Reason::likely);
    EXPECT_EQ(reason({timed({.padding_bytes = 1}, 11, 0.1875)}), std::nullopt);
    EXPECT_THAT(summary_of(with({timed({.padding_bytes = 1}, 8.2, 0.125)})),
                testing::EndsWith("; occupancy, down from 25% to 12.5%, is the reason."));
}

TEST(Verdict, NamesAPaddedPointThatBeatsEveryBuild) {
    const Point padded = timed({.padding_bytes = 65536}, 6.4, 0.125);
    const Results capped = results_of({timed({112}, 8), timed({.padding_bytes = 1}, 7, 0.1875), padded});
    EXPECT_EQ(verdict_on(capped)->faster_with_padding, 2U);
    EXPECT_THAT(summary_of(capped),
                AllOf(Not(HasSubstr("not the reason")),
                      HasSubstr("; both have 25% occupancy. Lower occupancy is faster: with 64 KiB of shared memory "
                                "padding, at 12.5% occupancy, the kernel is 25.0% faster than cap 112 (")));

    const Results uncapped = results_of({timed({}, 10), padded});
    EXPECT_THAT(summary_of(uncapped), AllOf(testing::StartsWith("Leave the code as it is: no build beats its"),
                                            HasSubstr("% faster than the source as written")));
    EXPECT_THAT(occupancy_alone(uncapped), testing::EndsWith("is fastest at 12.5% occupancy, with 156% of its speed."));

    EXPECT_FALSE(verdict_on(results_of({timed({112}, 6.42), padded}))->faster_with_padding);  // a tie
}

TEST(Verdict, LeavesTheSourceAloneUnlessSomethingBeatsIt) {
    EXPECT_EQ(summary_of(results_of({timed({32}, 20, 1), timed({}, 10)})),
              "Leave it as it is: nothing beats its 100 GFLOP/s at 25% occupancy; more occupancy did not help.");
    EXPECT_THAT(summary_of(results_of({timed({96}, 9.95)})), testing::EndsWith("and cap 96 only ties."));
    EXPECT_THAT(summary_of(results_of({timed({96}, 12)})), testing::EndsWith("and cap 96 comes closest."));
    EXPECT_FALSE(recommendation_for(results_of({timed({96}, 9.95)})));

    Point other_work = timed({.variant = "less"}, 1);
    other_work.has_different_output = true;
    EXPECT_TRUE(verdict_on(results_of({other_work, timed({}, 10)}))->leave_as_it_is);
}

TEST(Verdict, TimeDecidesWhereTheArithmeticDiffers) {
    const Results results = results_of({timed({.variant = "wasteful"}, 9, 0.25, 5e9), timed({.variant = "lean"}, 8)});
    EXPECT_EQ(best_point(results), 1U);
    EXPECT_THAT(summary_of(results), HasSubstr("'lean', at 8 ms"));
    EXPECT_THAT(basis_of(results), HasSubstr("time decides"));
}

TEST(SweepLog, NamesAHundredFailuresAndCountsTheRest) {
    Results results = results_of({timed({}, 10)});
    for (int cap = 24; cap < 127; ++cap)
        results.points.push_back({.configuration = {cap}, .status = Status::fault, .cause = "It faulted."});
    EXPECT_THAT(sweep_log(results), AllOf(HasSubstr("cap 123: It faulted.\n3 more failed"), Not(HasSubstr("cap 124"))));
}

TEST(Cells, SortByNumberThenByTextWithEmptyOnesLast) {
    std::vector<Cell> cells{{}, {"b"}, number_cell(10), {"a"}, number_cell(9)};
    std::ranges::sort(cells, sorts_before);
    EXPECT_THAT(cells, ElementsAre(number_cell(9), number_cell(10), Cell{"a"}, Cell{"b"}, Cell{}));
}

TEST(KernelEdits, ReplaceAnyLimitAndKeepEveryLineInPlace) {
    const auto edited = [](const std::string& text, const char* kernel = "k") {
        return edit_kernel(text, kernel, {"__maxnreg__(64)"});
    };
    EXPECT_EQ(must(edited("__global__ void j() {}\n__global__ void k() {}")),
              "__global__ void j() {}\n__global__ void __maxnreg__(64) k() {}");
    EXPECT_EQ(must(edited("__launch_bounds__(max(1,\n2)) __global__ void\nk() {}")),
              "\n__global__ void\n__maxnreg__(64) k() {}");
    EXPECT_EQ(must(edited("// __global__ void k() {}\ntemplate <int N> __global__ void __maxnreg__(N) n::k(int) {}",
                          "n::k<4>")),
              "// __global__ void k() {}\ntemplate <int N> __global__ void __maxnreg__(64) n::k(int) {}");
    EXPECT_THAT(error_of(edited("__global__ void k(int) {}\n__global__ void k(float) {}")),
                HasSubstr("several definitions"));
    EXPECT_THAT(error_of(edited("#include \"k.cuh\"")), HasSubstr("Write __maxnreg__(64) into it yourself"));
}

class Deciding : public testing::Test {
protected:
    Result<Results> sweep(const Job& job, const AxesText& text) {
        return run_sweep(pool(), launcher, {job, must(parse_axes(text, job.experiment)), gpu});
    }

    Scratch scratch;
    Launcher launcher{fake_worker(scratch / "log")};
    Gpu gpu = must(launcher.gpus()).front();
};

TEST_F(Deciding, TheSourceAsItStandsIsTimedButIsNoPointUnlessAskedFor) {
    const Results results = must(sweep(job_of(mode_kernel, "args.mode = 0"), {.caps = "32,64"}));
    ASSERT_EQ(results.points.size(), 2U);
    EXPECT_EQ(std::pair(results.points[0].same_as, results.points[1].same_as),
              std::pair(std::optional<std::size_t>(), std::optional<std::size_t>(0)));
    EXPECT_EQ(results.default_point->configuration, Configuration{});
    EXPECT_TRUE(verdict_on(must(parse_results(to_json(results))))->leave_as_it_is);

    const Results blocks = must(sweep(job_of(mode_kernel, "args.mode = 0\nlaunch.block = 64"), {.blocks = "32,64"}));
    EXPECT_EQ(blocks.default_point->configuration.block, Dim3{64});
}

TEST_F(Deciding, SpillingToSharedMemoryIsOneMoreSeries) {
    const Results results = must(sweep(job_of_file(sgemm_path()), {.caps = "80", .spills_to_shared = true}));
    ASSERT_EQ(results.points.size(), 2U);
    EXPECT_EQ(label_of(results.points[1].configuration), "__launch_bounds__(256), spilling to shared, cap 80");
    const Resources& plain = *results.points[0].resources;
    const Resources& shared = *results.points[1].resources;
    EXPECT_LT(shared.frame.spill_store_bytes, plain.frame.spill_store_bytes);
    EXPECT_THAT(shared.shared_bytes, AllOf(testing::Gt(plain.shared_bytes), testing::Lt(24'000)));
    EXPECT_THAT(error_of(sweep(job_of_file(sample_path("dynamic-shared")), {.spills_to_shared = true})),
                HasSubstr("dynamic shared memory"));
}

TEST_F(Deciding, TheEditsThatAreOfferedWereCompiledAndLaunched) {
    Results results = must(sweep(job_of_file(sgemm_path()), {.caps = "112"}));
    results.points[0].times = timed({}, 1).times;
    const Recommendation recommendation = must(measure_recommendation(pool(), launcher, results, gpu, {}));
    EXPECT_EQ(recommendation.flags, "--maxrregcount=112");
    std::map<std::string, int> registers;
    for (const TriedEdit& tried : recommendation.edits) registers[tried.edit.attribute] = tried.registers;
    EXPECT_THAT(registers,
                ElementsAre(std::pair("__launch_bounds__(256, 2)", 114), std::pair("__maxnreg__(112)", 110)));
    // The test double gives all three about one time, whatever the flag's point had.
    EXPECT_EQ(recommendation.best_edit(), nullptr);
    EXPECT_THAT(describe(recommendation), HasSubstr("No edit of the source measured faster"));
}

constexpr const char* scaling_kernel =
    "__global__ void k(int mode, float* out) { for (int i = 0; i < N; ++i) out[i] *= mode; }";

TEST_F(Deciding, FlopAreCountedOnceForAllTheCapsOfAVariant) {
    const Results results = must(
        sweep(job_of(scaling_kernel, "args = { mode = 0, out.count = 8 }"), {.caps = "24,32,none", .vary = {"N=1,2"}}));
    std::vector<std::optional<double>> flops;
    flops.reserve(results.points.size());
    for (const Point& point : results.points) flops.push_back(point.work.flops);
    EXPECT_THAT(flops,
                ElementsAre(3200, 3200, 3200, 6400, 6400, 6400));  // the test double runs each instruction 3,200 times
    EXPECT_EQ(std::ranges::count(split(scratch.read("log"), '\n'), "count 0"), 2);
    EXPECT_EQ(rate_of(results), Measure::gflops);
    EXPECT_THAT(basis_of(must(parse_results(to_json(results)))),
                AllOf(HasSubstr("FLOP are counted"), HasSubstr("time decides")));
}

TEST_F(Deciding, ADeclaredFigureWinsAndWithheldCountsSayWhy) {
    const auto with = [&](const std::string& experiment) {
        return must(sweep(job_of(scaling_kernel, experiment), {.caps = "none", .vary = {"N=1"}}));
    };
    const Results declared = with("args.mode = 0\nwork.flops = 1000");
    EXPECT_EQ(declared.points[0].work.flops, 1000);
    EXPECT_THAT(declared.remarks, ElementsAre(HasSubstr("declares 1,000 FLOP, but a launch does 3,200")));
    EXPECT_EQ(rate_of(with("args.mode = 0\nwork.bytes = 8")), Measure::gbps);

    const Results withheld = with("args.mode = 102");
    EXPECT_EQ(withheld.points[0].status, Status::ok);
    EXPECT_EQ(value_of(withheld.points[0], Measure::gflops), std::nullopt);
    EXPECT_THAT(withheld.remarks, ElementsAre(HasSubstr("counts are withheld")));
}

}  // namespace
}  // namespace spillway::test
