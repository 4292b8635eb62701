#include <thread>

#include "engine/job/doctor.hpp"
#include "engine/report/sweep_tables.hpp"
#include "engine/results/measures.hpp"
#include "engine/results/results_file.hpp"
#include "engine/results/verdict.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

Results compile_only(Job job, const std::string& caps) {
    Launcher launcher;
    return must(run_sweep(pool(), launcher, {.job = std::move(job), .axes = {must(parse_caps(caps))}}));
}

TEST(Caps, ListsAndRangesIncludeBothEnds) {
    EXPECT_THAT(*must(parse_caps("24:32:4, none,28,64")), ElementsAre(24, 28, 32, none, 64));
    EXPECT_EQ(must(parse_caps("auto")), none);
    for (const char* bad : {"", "x", "0", "-4", "32,", "24:32:0", "1:2:3:4", "3.5"})
        EXPECT_THAT(error_of(parse_caps(bad)), HasSubstr("is not a cap")) << bad;
    EXPECT_THAT(error_of(parse_caps("64:24")), HasSubstr("backwards"));
    EXPECT_THAT(error_of(parse_caps("1:1000000000")), HasSubstr("limit of 2000"));
}

TEST(Caps, AutomaticOnesAreTheStepsTheNeighbourhoodAndNone) {
    EXPECT_THAT(automatic_caps({90}, {.registers = 102}, {.block = {256}}),
                ElementsAre(32, 40, 48, 64, 80, 88, 96, 104, 112, 128, 255, none));
    EXPECT_THAT(automatic_caps({90}, {.registers = 60}, {.block = {1024}}),
                ElementsAre(32, 48, 56, 64, none));  // above 64 nothing fits
}

TEST(Statistics, MedianAndQuartiles) {
    const Times times = summarize({4, 1, 100, 2, 3}).value();
    EXPECT_EQ(std::tuple(times.lower_quartile_ms, times.median_ms, times.upper_quartile_ms), std::tuple(2, 3, 4));
    EXPECT_EQ(summarize({1, 2})->median_ms, 1.5);
    EXPECT_EQ(summarize({}), none);
}

TEST(Rate, IsTheFirstKindOfWorkThatIsDeclared) {
    const auto rate = [](const Work& work) {
        const Results results{.points = {{.status = Status::ok, .work = work, .times = summarize({2})}}};
        return std::pair(rate_of(results), value_of(results.points[0], rate_of(results)).value());
    };
    EXPECT_EQ(rate({8e9, 4e9, 2e6}), std::pair(Measure::gflops, 4000.0));
    EXPECT_EQ(rate({none, 4e9, 2e6}), std::pair(Measure::gbps, 2000.0));
    EXPECT_EQ(rate({none, none, 2e6}), std::pair(Measure::items, 1000.0));
    EXPECT_EQ(rate({}), std::pair(Measure::time, 2.0));
}

TEST(Sweep, TheSgemmsCountsAreTheKnownOnes) {
    const Results results = compile_only(job_of_file(sgemm_path()), "24,32,40,48,64,80,96,112,128,none");
    using Row = std::tuple<int, int, int, int, double>;
    std::vector<Row> rows;
    for (const Point& point : results.points) {
        const Frame& frame = point.resources->frame;
        rows.emplace_back(point.resources->registers, frame.stack_bytes, frame.spill_store_bytes.value(),
                          frame.spill_load_bytes.value(), point.occupancy->fraction);
        EXPECT_EQ(point.status, Status::not_launched);
        EXPECT_EQ(value_of(point, Measure::gflops), none);
    }
    EXPECT_THAT(rows, ElementsAre(Row{24, 1480, 3568, 3324, 1}, Row{32, 848, 2740, 2500, 1},
                                  Row{40, 792, 2496, 2264, 0.75}, Row{48, 784, 2248, 2048, 0.625},
                                  Row{64, 432, 1492, 1344, 0.5}, Row{80, 104, 424, 372, 0.375}, Row{96, 8, 8, 8, 0.25},
                                  Row{110, 0, 0, 0, 0.25}, Row{114, 0, 0, 0, 0.25}, Row{102, 0, 0, 0, 0.25}));
}

TEST(Sweep, ACapThatWasRaisedOrHadNoEffectSaysSo) {
    const Results results = compile_only(job_of_file(sgemm_path()), "16,128,200,300");
    EXPECT_EQ(comments_on(results.points[0]), "Raised to 24, the lowest cap on sm_90.");
    EXPECT_EQ(comments_on(results.points[1]), "The code is the same as with cap 200.");
    EXPECT_EQ(comments_on(results.points[2]), "");
    EXPECT_THAT(comments_on(results.points[3]), AllOf(HasSubstr("Ignored"), HasSubstr("No effect")));
    EXPECT_EQ(results.points[3].resources->registers, 102);
}

class FakeGpu : public testing::Test {
protected:
    Result<Results> sweep(const std::string& caps, const std::string& modes, const std::string& source = mode_kernel,
                          const std::function<void(const Results&)>& observer = {}, const Arch& arch = {}) {
        Launcher launcher(fake_worker(scratch / "log"));
        const SweepRequest request{job_of(source, mode_experiment, {.arch = arch}),
                                   must(parse_axes({caps, {"MODE=" + modes}}, {})), must(launcher.gpus()).front()};
        return run_sweep(pool(), launcher, request, stop.get_token(), watching(observer));
    }
    [[nodiscard]] std::string log() const { return launches_in(scratch.read("log")); }

    Scratch scratch;
    std::stop_source stop;
};

TEST_F(FakeGpu, IdenticalBuildsLaunchOnce) {
    const Results results = must(sweep("64,128,none", "0"));
    EXPECT_EQ(log(), "prepare; launch 0; ");
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok, Status::ok, Status::ok));
    EXPECT_EQ(results.points[0].times, results.points[2].times);
    EXPECT_EQ(results.points[0].same_as, 2U);
    EXPECT_EQ(best_point(results), 2U);
    EXPECT_DOUBLE_EQ(*value_of(results.points[0], Measure::gflops), 4000 / results.points[0].times->median_ms);
}

TEST_F(FakeGpu, AFailureMarksOnePointAndTheBaselineIsMadeAgain) {
    const Results results =
        must(sweep("none", "0,1,2,3,4,9,8", std::string("static_assert(MODE != 8, \"eight\");") + mode_kernel));
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok, Status::fault, Status::timeout, Status::mismatch,
                                                  Status::fault, Status::ok, Status::compile_error));
    EXPECT_EQ(log(),
              "prepare; launch 0; launch 1; prepare; untimed 0; launch 2; prepare; untimed 0; launch 3; launch 4; "
              "prepare; untimed 0; launch 9; ");
    EXPECT_THAT(results.points[4].cause, HasSubstr("ended unexpectedly"));
    EXPECT_THAT(results.points[6].cause, HasSubstr("eight"));
    EXPECT_EQ(results.points[1].times, none);
    EXPECT_NE(best_point(results), 3U);  // although the test double makes it the quickest
}

TEST_F(FakeGpu, ChangesAreSmallAndAddUpToTheResults) {
    Launcher launcher(fake_worker());
    // No cap is not asked for, so the default point is hidden among the others.
    const SweepRequest request{job_of(mode_kernel, mode_experiment),
                               must(parse_axes({"32,64", {"MODE=5000,1,5100"}}, {})), must(launcher.gpus()).front()};
    Results added;
    std::size_t wholes = 0;
    const Results results = must(run_sweep(pool(), launcher, request, {}, [&](const ResultsChange& change) {
        if (!change.whole || wholes++ == 0) apply_change(added, change);
    }));
    EXPECT_EQ(wholes, 2U);
    ASSERT_EQ(added.points.size(), 6U);
    for (std::size_t i = 0; i < added.points.size(); ++i) {
        const auto figures = [i](const Results& of) {
            const Point& point = of.points[i];
            return std::tie(point.configuration, point.status, point.times, point.resources, point.notes,
                            point.is_pending);
        };
        EXPECT_TRUE(figures(added) == figures(results)) << i;
    }
    EXPECT_EQ(added.default_point.value().times.value(), results.default_point.value().times);
    EXPECT_EQ(added.printed, "hello from the kernel\n");
}

TEST(StoredHashes, TheFirstReleasesStillTellWhetherAHeaderHasChanged) {
    const StoredHash released{"2a2092881dfffdde"};
    EXPECT_TRUE(released == StoredHash::of("#define N 1\n"));
    EXPECT_FALSE(released == StoredHash::of("#define N 2\n"));
    EXPECT_FALSE(StoredHash{} == StoredHash::of(""));
    EXPECT_EQ(StoredHash::of("").text, "xxh3:2d06800538d394c2");
}

TEST_F(FakeGpu, CancellingKeepsTheFinishedPoints) {
    std::jthread canceller([&](const std::stop_token& done) {
        while (!done.stop_requested() && !read_file(scratch / "log").value_or("").contains("launch 5"))
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        stop.request_stop();
    });
    const Results results = must(sweep("none", "0,5,7"));
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok, Status::not_launched, Status::not_launched));
    EXPECT_TRUE(results.cancelled);
    EXPECT_EQ(results.points[1].cause, "Cancelled.");
}

TEST_F(FakeGpu, TheDriverHasTheLastWordOnOccupancy) {
    const Point point = must(sweep("none", "6")).points.at(0);
    EXPECT_EQ(point.occupancy->fraction, 0.125);
    EXPECT_THAT(comments_on(point), HasSubstr("fits 1 blocks on a multiprocessor where Spillway calculated 8"));
}

TEST_F(FakeGpu, CodeForAnotherArchitectureIsCountedButNotLaunched) {
    const Results results = must(sweep("none", "0", mode_kernel, {}, {80}));
    EXPECT_THAT(summary_of(results), HasSubstr("Choose sm_90 to launch"));
    EXPECT_TRUE(results.points.at(0).resources);
    EXPECT_EQ(log(), "");
}

TEST_F(FakeGpu, OneSweepNeverMixesCompilers) {
    const Results results =
        must(sweep("32,none", "0,7", std::string("#if MODE == 7\n#include <vector>\n#endif\n") + mode_kernel));
    for (const Point& point : results.points) EXPECT_EQ(point.build->compiler, Compiler::nvcc);
    EXPECT_THAT(provenance(results), HasSubstr("nvcc"));
}

TEST_F(FakeGpu, ADefineThatTheSourceOverridesCannotBeVaried) {
    for (const std::string head : {"\n", "#include <vector>\n"})
        EXPECT_THAT(error_of(sweep("none", "0,7", head + "#define MODE 0\n" + mode_kernel)),
                    HasSubstr("test.cu:2: this defines MODE again"));
}

TEST(Sweep, FindsWhatWouldStopALaunchWithoutAGpu) {
    const auto with = [](const std::string& experiment) {
        return compile_only(job_of("__global__ void k(int* p) {}", experiment), "none");
    };
    EXPECT_THAT(with("launch.block = [1, 1, 128]").points.at(0).cause, HasSubstr("the limit is 64"));
    EXPECT_THAT(with("launch.shared = 300000").points.at(0).cause, HasSubstr("lack of shared memory"));
    EXPECT_THAT(with("args.q.count = 4").remarks, ElementsAre(HasSubstr("Did you mean 'args.p.count'?")));
}

TEST(Sweep, SaysWhenVaryingChangesNothing) {
    Launcher launcher;
    const auto remarks = [&](const std::string& name) {
        return must(run_sweep(pool(), launcher,
                              {.job = job_of("__global__ void k(int* p) { *p = N; }", "", {.defines = {{"N", "1"}}}),
                               .axes = {std::vector<Cap>{32}, {define_axis(name, {"2", "3"})}}}))
            .remarks;
    };
    EXPECT_THAT(remarks("M"), ElementsAre(HasSubstr("same code")));
    EXPECT_THAT(remarks("N"), IsEmpty());
}

TEST_F(FakeGpu, ResultsSurviveTheirFile) {
    const std::string json = to_json(must(sweep("24,none", "0,1,3")));
    EXPECT_EQ(to_json(must(parse_results(json))), json);
}

TEST(ResultsFile, TheFirstFormatOpensWhole) {
    const fs::path path = test_file("fixtures/results-1.json");
    const Results results = must(read_results(path));
    EXPECT_THAT(results.source.text, HasSubstr("void sgemm("));
    EXPECT_EQ(results.gpu->capability, 90);
    EXPECT_THAT(lost_in(to_json(results), must(read_file(path))), IsEmpty());
}

TEST(ResultsFile, RefusalsNameTheCause) {
    EXPECT_THAT(error_of(parse_results(R"({"format": 2})")), HasSubstr("newer Spillway"));
    EXPECT_THAT(error_of(parse_results(R"({"format": 1})")), HasSubstr("'points' not found"));
    EXPECT_THAT(error_of(parse_results(std::string(100'000, '['))), HasSubstr("limit of 32"));
}

TEST(ResultsFile, CsvKeepsTextAsTextAndUnknownsEmpty) {
    const Results results{.kernel = "=k<a, \"b\">",
                          .options = {.compiler = Compiler::nvcc},
                          .compiler_version = "13",
                          .points = {{.configuration = {32}}}};
    EXPECT_EQ(split(to_csv(exact_points_table(results)), '\n').at(1),
              "\"'=k<a, \"\"b\"\">\",,32,,,,,,,,,not_launched,,,,,,,,nvcc 13,sm_90,,,0,,,,,");
}

TEST(Doctor, MismatchesGetARemedy) {
    const Machine machine{Toolchain{.nvrtc = "/a", .nvdisasm = "/b"},
                          ToolVersions{.nvrtc = "13.0.88", .nvdisasm = "12.4.1", .capabilities = {75, 90}},
                          std::vector<Gpu>{{.name = "V100", .capability = 70, .driver_cuda = 12040}}};
    std::map<std::string, std::string> remedies;
    for (const Checkup& checkup : diagnose(machine)) remedies[checkup.part] = checkup.remedy;
    EXPECT_EQ(remedies.at("NVRTC"), "");
    EXPECT_THAT(remedies.at("nvcc"), HasSubstr("cuda-nvcc"));
    EXPECT_THAT(remedies.at("nvdisasm"), HasSubstr("older than the compiler"));
    EXPECT_THAT(remedies.at("driver"), HasSubstr("name a CUDA 12 toolkit"));
    EXPECT_THAT(remedies.at("GPU 0"), HasSubstr("an older toolkit"));
}

}  // namespace
}  // namespace spillway::test
