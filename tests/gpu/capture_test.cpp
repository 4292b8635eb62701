#include "engine/capture/capture_file.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/job/capturing.hpp"
#include "engine/remote/host.hpp"
#include "engine/report/capture_text.hpp"
#include "engine/sweep/kernel_profile.hpp"
#include "tests/gpu/gpu_test.hpp"
#include "tests/support/remotes.hpp"

namespace spillway::test {
namespace {

class Captures : public GpuTest {
protected:
    static Job program_job(const fs::path& file = test_file("programs/launches.cu")) {
        Job job = job_of_file(file);
        job.options.arch = {gpu().capability};
        return job;
    }

    [[nodiscard]] CaptureRequest request_for(const std::string& what) const {
        static const std::string executable = must(pool().build_program(program_job().source, program_job().options));
        return {.command = {"launches", what},
                .executable = executable,
                .selection = Selection{.takes_longest = true},
                .output = file,
                .cupti = pool().toolchain().cupti};
    }

    [[nodiscard]] CaptureReport capture(const std::string& what) const {
        return must(capture_program(request_for(what), Streams::collected));
    }

    /// The program's source, edited, on the last capture.
    [[nodiscard]] Job captured_job(const std::string& from = "\n", const std::string& to = "\n",
                                   Job job = program_job()) const {
        job.source.text = replace_all(job.source.text, from, to);
        return must(make_job(job.source, must(with_capture(job.experiment, file)), job.options, ""));
    }

    Results capture_and_sweep(const std::string& what) {
        const CaptureReport report = capture(what);
        EXPECT_EQ(report.problem, "");
        EXPECT_EQ(report.printed, "no error\n");
        return sweep(captured_job(), "24,none");
    }

    static void expect_replayed(const Results& results, Reproduction how) {
        for (const Point& point : results.points) EXPECT_EQ(point.status, Status::ok) << point.cause;
        EXPECT_EQ(results.capture.value().reproduction, how) << join(results.remarks, " ");
        EXPECT_EQ(workload_of(results), WorkloadKind::capture);
    }

    Scratch scratch;
    fs::path file = scratch / "launch.capture";
};

class ExactReplays : public Captures, public testing::WithParamInterface<const char*> {};

TEST_P(ExactReplays, GiveTheProgramsOutput) {
    if (GetParam() == std::string("cluster") && gpu().capability < 90) GTEST_SKIP() << "It has no clusters.";
    expect_replayed(capture_and_sweep(GetParam()), Reproduction::exact);
}

INSTANTIATE_TEST_SUITE_P(Each, ExactReplays,
                         testing::Values("once", "pinned", "pool", "variables", "textures", "cooperative", "cluster",
                                         "threads", "graph"));

TEST_F(Captures, TheLongestKernelIsTakenPastItsFirstLaunch) {
    const CaptureReport report = capture("mixed");
    ASSERT_EQ(report.kernels.size(), 2U);
    EXPECT_EQ(report.kernels[0].launches(), 5U);
    EXPECT_EQ(report.kernels[0].timed_launches, 5U);
    EXPECT_EQ(report.kernels[0].config.grid, Dim3{256});
    const Capture& captured = report.recorded.at(0).launches.at(0).capture;
    EXPECT_EQ(captured.kernel(), "slow");
    EXPECT_EQ(captured.origin.launch_index, 1U);
    EXPECT_EQ(captured.registers, report.kernels[0].registers);
    EXPECT_THAT(captured.origin.source, testing::EndsWith("launches.cu"));

    const Results results = sweep(captured_job());
    const ReplayedCapture& replayed = results.capture.value();
    EXPECT_NEAR(replayed.times.value().median_ms / replayed.summary.time_in_program_ms.value(), 1, 0.2);
}

TEST_F(Captures, AWrongEditIsAMismatchAndOtherBlocksStillCoverTheProblem) {
    ASSERT_EQ(capture("once").problem, "");
    const Results wrong = sweep(captured_job("in[i] * factor", "in[i] + factor"));
    EXPECT_EQ(wrong.points[0].status, Status::mismatch);
    EXPECT_THAT(wrong.points[0].cause, HasSubstr("'out' differs from the captured output"));
    EXPECT_THAT(against_the_capture(wrong), HasSubstr("gives another output"));
    EXPECT_THAT(statuses_of(sweep(captured_job(), must(parse_axes({.caps = "none", .blocks = "64,1024"}, {})))),
                ElementsAre(Status::ok, Status::ok));
    Launcher launcher;
    EXPECT_EQ(must(must(profile_job(pool(), launcher, captured_job(), gpu(), {})).counts).flops(), 1U << 16U);
}

TEST_F(Captures, AnEditThatWritesNothingFailsEvenIfTheOutputWasThereBefore) {
    expect_replayed(capture_and_sweep("repeats"), Reproduction::exact);
    EXPECT_EQ(sweep(captured_job("if (i < count)", "if (i < count / 2)")).points[0].status, Status::mismatch);
}

TEST_F(Captures, WhatIsWrittenToASurfaceOrAVariableIsChecked) {
    ASSERT_EQ(capture("textures").problem, "");
    EXPECT_EQ(sweep(captured_job("x + 0.25f", "x + 0.5f")).points[0].status, Status::mismatch);
    ASSERT_EQ(capture("variables").problem, "");
    EXPECT_THAT(sweep(captured_job("++calls", "calls += 2")).points[0].cause, HasSubstr("'calls' differs"));
}

TEST_F(Captures, AtomicsAreComparedAsLenientlyAsTheyMustBe) {
    expect_replayed(capture_and_sweep("sum"), Reproduction::within_tolerance);
    EXPECT_EQ(sweep(captured_job("% 8], in[", "% 8], 1.01f * in[")).points[0].status, Status::mismatch);
    expect_replayed(capture_and_sweep("compact"), Reproduction::any_order);
    EXPECT_EQ(sweep(captured_job("1)] = thread_index()", "1)] = threadIdx.x")).points[0].status, Status::mismatch);
}

TEST_F(Captures, NoPointCountsIfTheOriginalDoesNotReproduceItsOutput) {
    const Results results = capture_and_sweep("clock");
    EXPECT_THAT(statuses_of(results), testing::Each(Status::invalid_launch));
    EXPECT_THAT(results.points[0].cause, HasSubstr("args.\"out\".check = false"));
}

TEST_F(Captures, WhatCannotBeCapturedIsNamed) {
    EXPECT_EQ(capture("nothing").problem, "The program launched no kernel.");

    CaptureRequest small = request_for("once");
    small.max_bytes = 1000;
    EXPECT_THAT(must(capture_program(small, Streams::collected)).problem, HasSubstr("over the limit of 1,000 B"));
    EXPECT_FALSE(is_present(file));

    const CaptureReport crash = capture("crash");
    EXPECT_EQ(crash.end.signal, SIGKILL);
    EXPECT_NE(crash.first_capture(), nullptr);
}

TEST_F(Captures, ChildProcessesAreRecordedTogether) {
    CaptureRequest request = request_for("");
    const fs::path program = scratch.write("launches", std::exchange(request.executable, ""));
    fs::permissions(program, fs::perms::owner_all);
    request.command = {"sh", "-c", R"("$0" repeats & "$0" mixed; wait)", program};
    const CaptureReport report = must(capture_program(request, Streams::collected));
    EXPECT_EQ(report.recorded.at(0).launches.at(0).capture.kernel(), "slow");
    EXPECT_EQ(report.kernels.at(1).launches(), 10U);
}

TEST_F(Captures, TheNestedPointersSampleIsCapturedAndSweptOnARemoteMachine) {
    const auto host = std::make_shared<RemoteHost>(
        remote_in(scratch, {"env", "XDG_DATA_HOME=" + (scratch / "data").string()}), [](ConnectionStage) {});
    Launcher launcher = host->launcher();
    const Job sample = program_job(sample_path("nested-pointers"));
    CaptureRequest request = must(request_for_own_main(pool(), sample, {}, {}));
    request.output = file;
    const CaptureReport report = must(run_capture(launcher, request, Streams::collected, {}));
    ASSERT_EQ(report.problem, "");
    EXPECT_LT(fs::file_size(file), 10'000U);
    EXPECT_GT(fs::file_size(report.first_capture()->capture.remote_path), 1'000'000U);

    const Job job = captured_job("\n", "\n", sample);
    const Results results = must(
        run_sweep(pool(), launcher, {job, must(parse_axes({.padding = PaddingSweep::off}, job.experiment)), gpu()}));
    expect_replayed(results, Reproduction::exact);
    EXPECT_LT(2 * results.points.at(1).times->median_ms, results.points[0].times->median_ms);
}

using DescribedParameters = GpuTest;

TEST_F(DescribedParameters, ATensorMapCopiesItsTensor) {
    if (gpu().capability < 90) GTEST_SKIP() << "It has no tensor memory accelerator.";
    const Snapshot snapshot = launch(job_of(must(read_file(case_file("tensor-map/tile.cu"))), R"(
launch = { block = 32, grid = [8, 4] }
args = { map = { type = "float", dims = [256, 128], box = [32, 32] }, out.count = 32768, width = 256 })"));
    EXPECT_EQ(numbers<float>(snapshot, "out"), inputs<float>(snapshot, "map"));
    EXPECT_GT(std::ranges::max(numbers<float>(snapshot, "out")), 0.5);
}

TEST_F(DescribedParameters, TexturesSurfacesAndArraysOfPointersHoldTheirFills) {
    const Snapshot snapshot = launch(job_of(R"(
__global__ void k(cudaTextureObject_t image, cudaTextureObject_t list, cudaSurfaceObject_t out, float* const* rows) {
    const int x = threadIdx.x, y = blockIdx.x;
    surf2Dwrite(tex2D<float>(image, x + 1, y + 0.5f) + tex1Dfetch<int>(list, x) + rows[y][x], out, 4 * x, y);
})",
                                            R"(
launch = { block = 32, grid = 4 }
[args]
image = { dims = [64, 4], fill = "iota", filter = "linear" }
list = { type = "int32", count = 32, value = 1000 }
out = { dims = [32, 4] }
rows = { count = 4, each = 32, fill = "iota" })"));
    EXPECT_EQ(numbers<float>(snapshot, "out").at((3 * 32) + 5), (3 * 64) + 5.5F + 1000 + (3 * 32) + 5);
}

TEST_F(DescribedParameters, AGuessThatFaultsOrDoesNothingPointsToCapturing) {
    for (const char* body : {"out[1ULL << 42] = 1;", "if (threadIdx.x > 2000) *out = 1;"})
        EXPECT_THAT(sweep(job_of(fmt("__global__ void k(float* out) {{ {} }}", body))).remarks,
                    Contains(HasSubstr("The launch was a guess")));
}

}  // namespace
}  // namespace spillway::test
