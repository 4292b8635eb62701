#include <ranges>

#include "engine/job/inspection.hpp"
#include "engine/results/results_file.hpp"
#include "engine/results/spill_map.hpp"
#include "engine/results/verdict.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

constexpr const char* two_kernels = R"(
#ifndef N
#define N 4
#endif
template <int M> __global__ void t(int mode, float* out) { __shared__ volatile int s[M]; s[threadIdx.x] = 1; }
__global__ void k(int mode, float* out) { __shared__ volatile int s[N]; s[threadIdx.x] = 1; }
)";

constexpr const char* three_variants = R"(kernel = "k"
launch.block = 128
args = { mode = 0, out.count = 8 }
[variants.plain]
[variants."big tile"]
defines = ["N=100"]
launch.block = 64
[variants.instance]
kernel = "t<7>"
args.mode = 9
)";

class Axes : public testing::Test {
protected:
    Result<Results> sweep(const Job& job, const AxesText& text, bool launches = true) {
        Launcher launcher(fake_worker(scratch / "log"));
        SPILLWAY_LET(axes, parse_axes(text, job.experiment));
        SweepRequest request{.job = job, .axes = axes, .maps_spills = !launches};
        if (launches) request.gpu = must(launcher.gpus()).front();
        return run_sweep(pool(), launcher, request);
    }

    [[nodiscard]] std::string log() const { return launches_in(scratch.read("log")); }

    template <class Part>
    static auto each(const Results& results, const Part& part) {
        const auto parts = std::views::transform(results.points, part);
        return std::vector(parts.begin(), parts.end());
    }

    static std::string label(const Point& point) { return label_of(point.configuration); }
    static double occupancy(const Point& point) { return point.occupancy->fraction; }

    Scratch scratch;
};

TEST_F(Axes, VariantsSetDefinesKernelsTemplateArgumentsAndLaunchesInTheFilesOrder) {
    const Results results = must(sweep(job_of(two_kernels, three_variants), {.caps = "none"}));
    EXPECT_THAT(each(results, label), ElementsAre("plain, no cap", "big tile, no cap", "instance, no cap"));
    EXPECT_THAT(each(results, [](const Point& point) { return point.resources->shared_bytes; }),
                ElementsAre(16, 400, 28));
    EXPECT_THAT(each(results, &Point::kernel), ElementsAre("k", "k", "t<7>"));
    EXPECT_THAT(each(results, &Point::block), ElementsAre(128, 64, 128));
    EXPECT_EQ(log(), "prepare; launch 0; launch 0; launch 9; ");

    const Results reopened = must(parse_results(to_json(results)));
    EXPECT_EQ(to_json(reopened), to_json(results));
    const Job job = must(job_of(reopened, reopened.points[2]));
    EXPECT_EQ(must(inspect_kernel(pool(), job, {})).kernel->resources.shared_bytes, 28);
}

TEST_F(Axes, AVariantThatComputesSomethingElseHasItsOwnBaseline) {
    must(sweep(job_of(two_kernels, std::string(three_variants) + "check.variants = false"), {.caps = "none"}));
    EXPECT_EQ(log(), "prepare; launch 0; launch 0; prepare; launch 9; ");
}

TEST_F(Axes, BadVariantsAndBlocksNameTheCause) {
    for (const auto& [text, message] :
         {std::pair{"[variants.a]\ndefine = ['N=1']", "test.toml:2: Unknown key 'define'. Did you mean 'defines'?"},
          {"[variants]\na = 1", "is a table with a name"},
          {"variants = ['a']", "is a table with a name"},
          {"[variants.'1.5']", "no dot"},
          {"[variants.a]\ncompile.compiler = 'nvcc'", "holds for all the variants"}})
        EXPECT_THAT(error_of(parse_experiment(text, "test.toml")), HasSubstr(message));
    const Job job = job_of(two_kernels, three_variants);
    EXPECT_THAT(error_of(sweep(job, {.variants = {{"plane"}}})), HasSubstr("It has: plain; big tile; instance."));
    EXPECT_THAT(error_of(sweep(job_of(two_kernels, "[variants.a]\nkernel = 'q'"), {})),
                HasSubstr("In the variant 'a'"));
    EXPECT_THAT(error_of(sweep(job_of(two_kernels, "[variants.a]\ncompile.flags = ['--run']"), {})),
                HasSubstr("not one that Spillway passes on"));
    for (const char* bad : {"x", "0", "16x", "1x2x3x4", "64,"})
        EXPECT_THAT(error_of(parse_blocks(bad)), HasSubstr("is not a block")) << bad;
    EXPECT_THAT(error_of(parse_blocks("64x64")), HasSubstr("the limit is 1024"));
    EXPECT_THAT(error_of(sweep(job, {.caps = "24:255", .blocks = "32:1024"})), HasSubstr("limit of 2000"));
}

TEST_F(Axes, ASmallKernelGetsTheOccupancyAloneSeriesUnlessItsCapsWereNamed) {
    const Job job = job_of(mode_kernel, "args.mode = 0\nlaunch.block = 256");
    Results results = must(sweep(job, {}));
    std::erase_if(results.points, [](const Point& point) { return point.configuration.cap.has_value(); });
    EXPECT_THAT(each(results, occupancy), ElementsAre(1, 0.875, 0.75, 0.625, 0.5, 0.375, 0.25, 0.125));
    for (const Point& point : results.points) EXPECT_EQ(point.same_as, none);

    EXPECT_EQ(must(sweep(job, {.caps = "32,none"})).points.size(), 2U);
    EXPECT_THAT(each(must(sweep(job, {.padding = PaddingSweep::off})), occupancy),
                AllOf(Not(IsEmpty()), testing::Each(1)));
    EXPECT_THAT(
        each(must(sweep(job_of_file(sgemm_path()), {.caps = "80", .padding = PaddingSweep::on}, false)), occupancy),
        ElementsAre(0.375, 0.25, 0.125));
}

TEST(OccupancyAlone, SaysHowFarTheSpeedHolds) {
    const auto sentence = [](const std::vector<double>& times) {
        Results results;
        for (int i = 0; i < std::ssize(times); ++i)
            results.points.push_back({.configuration = {.padding_bytes = i},
                                      .occupancy = Occupancy{.fraction = 1 - (i / 4.0)},
                                      .status = Status::ok,
                                      .times = summarize({times[i]})});
        return occupancy_alone(results);
    };
    EXPECT_EQ(sentence({10, 10.2, 12.5, 20}),
              "With shared memory padding lowering the occupancy from 100%, the same code keeps 95% or more of its "
              "speed down to 75% and "
              "50% at 25%.");
    EXPECT_THAT(sentence({10, 12.5, 20}), testing::EndsWith("keeps 80% of its speed at 75% and 50% at 50%."));
    EXPECT_EQ(sentence({10}), "");
}

TEST_F(Axes, BlocksAreSweptAloneOrCrossedAndTheGridFollows) {
    EXPECT_THAT(must(parse_blocks("32:96, 16x8,64")), ElementsAre(Dim3{32}, Dim3{64}, Dim3{96}, Dim3{16, 8}));
    const std::string experiment =
        "args = { mode = 0, out.count = 4096 }\nwork.items = 'block_x'\nlaunch.block = 256\nlaunch.grid = ";
    const Results alone = must(sweep(job_of(mode_kernel, experiment + "'4096 / block_x'"), {.blocks = "32,64"}));
    EXPECT_THAT(each(alone, label), ElementsAre("block 32, no cap", "block 64, no cap"));
    EXPECT_THAT(each(alone, occupancy), ElementsAre(0.5, 1));
    EXPECT_THAT(each(alone, [](const Point& point) { return point.work.items; }), ElementsAre(32, 64));
    EXPECT_THAT(alone.remarks, IsEmpty());
    EXPECT_EQ(log(),
              "prepare; launch 0; launch 0; launch 0; ");  // the file's own block is the baseline, and is timed

    const Results crossed = must(sweep(job_of(mode_kernel, experiment + "16"), {.caps = "32,none", .blocks = "32,64"}));
    EXPECT_EQ(describe_size(each(crossed, &Point::configuration)), "4 points: 2 blocks \u00D7 2 caps");
    EXPECT_EQ(crossed.points[0].build, crossed.points[2].build);
    EXPECT_THAT(crossed.remarks, ElementsAre(HasSubstr("The grid is the same for every block")));
}

TEST_F(Axes, TheSpillMapGivesTheCapAtWhichEachLineGivesWay) {
    const Results results =
        must(parse_results(to_json(must(sweep(job_of_file(sgemm_path()), {.caps = "80,96,112,none"}, false)))));
    const SpillMap map = spill_map(spill_columns(results, {}));
    EXPECT_EQ(map.columns.size(), 4U);
    EXPECT_EQ(map.columns.back().point, 0U);
    EXPECT_EQ(map.rows.back().loop_depth, 0);
    EXPECT_THAT(summary_of(results),
                testing::StartsWith("The lowest cap with no spills is 112, at 25% occupancy. More occupancy costs "
                                    "spill stores: 424 B for 37.5% (cap 80). No times"));
    EXPECT_EQ(problem_size(results), "n = 4096");
    std::map<int, Cap> first;
    std::vector<int> totals(4);
    for (const SpillRow& row : map.rows) {
        EXPECT_EQ(row.cause, LocalCause::spill);
        first[row.location.line()] = row.first_cap;
        std::ranges::transform(totals, row.accesses, totals.begin(), std::plus());
    }
    EXPECT_EQ(map.rows.front().first_cap, 96);
    EXPECT_EQ(first.at(24), 80);
    EXPECT_THAT(totals, ElementsAre(0, 0, testing::Le(4), testing::Ge(150)));
}

}  // namespace
}  // namespace spillway::test
