#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {
namespace {

using Timings = GpuTest;

constexpr const char* timed_launch =
    "[launch]\nblock = 128\ngrid = 8\n[args]\nout = { count = 1024, fill = 'zeros' }\n";

TEST_F(Timings, OneCheckedLaunchReadsWhatManyDoEvenWithANewStackFrame) {
    Job job = job_of_file(sgemm_path());
    job.options.arch = {gpu().capability};
    job.experiment.settings["values.n"] = {{"2048"}};
    Launcher launcher;
    const auto time = [&](bool is_thorough) {
        const SweepRequest request{
            .job = job, .axes = {.caps = std::vector<Cap>{24, std::nullopt}}, .gpu = gpu(), .is_thorough = is_thorough};
        return must(run_sweep(pool(), launcher, request)).points.at(0).times.value();
    };
    const Times once = time(false);
    const Times often = time(true);
    EXPECT_EQ(once.samples_ms.size(), 1U);
    EXPECT_GE(often.samples_ms.size(), 11U);
    EXPECT_NEAR(once.median_ms / often.median_ms, 1, 0.05);
}

TEST_F(Timings, EachBuildOfARoundGetsItsOwnVariablesAndFreshBuffers) {
    const Results results = sweep(job_of(R"(
        __device__ int calls = START;
        __global__ void k(float* out) {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (out[i] != 0 || (i == 0 && calls != START)) __trap();
            if (i == 0) calls = 0;
            out[i] = 1;
        })",
                                         timed_launch),
                                  "none", "START=5,6,7");
    EXPECT_THAT(statuses_of(results), testing::Each(Status::ok));
    for (const Point& point : results.points) EXPECT_GE(point.times.value().samples_ms.size(), 5U);
    EXPECT_GT(results.timer_floor_ms.value(), 0);
    EXPECT_LT(results.timer_floor_ms.value(), 1.2 * results.points[0].times->median_ms);
}

TEST_F(Timings, AnotherProgramOnTheGpuIsRemarkedOn) {
    const auto listed = run({{"nvidia-smi", "--query-compute-apps=pid", "--format=csv,noheader"}}, Seconds(20));
    Launcher other;
    must(other.open(gpu().index));
    const auto now = run({{"nvidia-smi", "--query-compute-apps=pid", "--format=csv,noheader"}}, Seconds(20));
    if (!listed || !now || listed->output == now->output) GTEST_SKIP() << "This machine hides the GPU's programs.";
    EXPECT_THAT(sweep(job_of_file(sgemm_path())).remarks, Contains(HasSubstr("Another program is using the GPU")));
}

}  // namespace
}  // namespace spillway::test
