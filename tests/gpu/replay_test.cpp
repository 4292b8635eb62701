// A replay is the program's launch, and a wrong edit of it never passes.

#include "engine/results/verdict.hpp"
#include "engine/results/verdict_caveats.hpp"
#include "engine/worker/sanitizer.hpp"
#include "tests/gpu/program_test.hpp"

namespace spillway::test {
namespace {

class Replays : public ProgramTest {
protected:
    static void expect_programs_launch(const Results& results) {
        EXPECT_EQ(results.points.at(0).status, Status::ok) << results.points[0].cause;
        const ReplayedCapture& replayed = results.capture.value();
        EXPECT_EQ(replayed.reproduction, Reproduction::exact);
        ASSERT_TRUE(replayed.times && replayed.summary.time_in_program_ms);
        EXPECT_EQ(replay_warning(replayed), "");
        EXPECT_NEAR(results.points[0].times.value().median_ms / replayed.times->median_ms, 1, 0.2);
    }

    static void expect_refused(const Results& results, Status status, const std::string& cause) {
        EXPECT_EQ(results.points.at(0).status, status);
        EXPECT_THAT(results.points[0].cause, HasSubstr(cause));
        EXPECT_EQ(best_point(results), none);
    }
};

TEST_F(Replays, AnOutputThatAnEarlierLaunchLeftDoesNotCountAsWritten) {
    capture({"stale-output.cu"});
    expect_refused(edited("i < n)", "i < n / 8)"), Status::mismatch, "does not write all of its output");
    expect_refused(edited("i < n)", "i < n && i != 777)"), Status::mismatch,
                   "in 1 number; the first is in element 777");
    const Point right = edited("3 * in[i] + 1", "1 + in[i] + 2 * in[i]").points.at(0);
    EXPECT_THAT(right.checks, ElementsAre(Check::output, Check::written, Check::bounds, Check::second_data))
        << right.cause;
}

TEST_F(Replays, AnAccessPastTheEndIsAFaultThatNamesTheBufferAndTheLine) {
    capture({"past-the-end.cu"});
    expect_refused(edited("if (i < n) ", ""), Status::fault, "at line 4 reads up to 756 B past the end of 'v'");
    expect_refused(edited("if (i < n) ", "if (i == 9) static_cast<volatile float*>(v)[-1]; if (i < n) "), Status::fault,
                   "at line 4 reads up to 4 B before the start of 'v'");
}

TEST_F(Replays, AnOverrunOfTheProgramsOwnIsAFindingAndAFartherOneAFault) {
    capture({"replay-state.cu"}, "overrun");
    for (const char* same : {"next - in[i]", "-(in[i] - next) + 0"}) {
        const Results results = edited("next - in[i]", same);
        EXPECT_EQ(results.points.at(0).status, Status::ok) << results.points[0].cause;
        EXPECT_THAT(
            results.remarks,
            Contains(HasSubstr("reads up to 4 B past the end of 'in', which has 65,536 elements. The program's own")));
        EXPECT_THAT(results.points[0].checks, Not(Contains(Check::bounds)));
    }
    expect_refused(edited("(in)[i + 1]", "(in)[i + 1 + (i + 1 == n)]"), Status::fault, "8 B past the end of 'in'");
}

TEST_F(Replays, AnEditThatIsRightOnlyOnTheCapturedValuesIsAMismatch) {
    capture({"replay-state.cu"}, "constants");
    expect_refused(edited("fmaxf(in[i], 0)", "fmaxf(in[0], 0)"), Status::mismatch,
                   "On a second set of data, 'out' differs");
    expect_refused(edited(" + keys[i];", ";"), Status::mismatch, "On a second set of data");
    expect_refused(edited("fmaxf(in[i], 0)", "in[i]"), Status::mismatch, "On a second set of data");
    expect_refused(edited(" * factor", ""), Status::mismatch, "with factor = 0.8281");
    expect_refused(edited("if (i < n) out[i] = fmaxf", "out[i] = fmaxf"), Status::mismatch, "with n = 32768");
    EXPECT_EQ(edited(" * factor", "", "check.keep = ['factor']").points.at(0).status, Status::ok);
}

TEST_F(Replays, AnEditThatIsRightOnlyForTheCapturedSizesIsAMismatch) {
    capture({"replay-state.cu"}, "constants");
    expect_refused(edited("if (i < n) out[i] = fmaxf", "if (i < n / 4 * 4) out[i] = fmaxf"), Status::mismatch,
                   "with n = 65535");
}

TEST_F(Replays, AMissingBarrierIsAFaultEvenIfTheOutputIsRight) {
    if (!find_sanitizer(pool().toolchain().root)) SKIP_AS_MISSING("compute-sanitizer is not installed.");
    capture({"replay-state.cu"}, "barrier");
    expect_refused(edited("    __syncthreads();", ""), Status::fault,
                   "a race in shared memory between a write at replay-state.cu:27");
    EXPECT_THAT(edited("20000", "19000").points.at(0).checks, Contains(Check::races));
}

TEST_F(Replays, ACarveOutHoldsByEveryRoute) {
    for (const char* route : {"launch", "func", "cacheconfig", "deviceconfig"}) {
        SCOPED_TRACE(route);
        capture({"carveout.cu"}, route);
        expect_programs_launch(edited());
    }
}

TEST_F(Replays, AStaticKernelComesFromItsOwnFile) {
    for (const std::string& which : std::vector<std::string>{"slow", "quick"}) {
        capture({"same-name/" + which + ".cu", which == "slow" ? "same-name/quick.cu" : "same-name/slow.cu",
                 "same-name/main.cu"},
                which);
        expect_programs_launch(edited());
    }
}

TEST_F(Replays, ALaunchRunsInItsStreamsContext) {
    EXPECT_EQ(capture({"contexts.cu"}, "green").multiprocessors, 16);
    expect_programs_launch(edited());
    EXPECT_EQ(capture({"contexts.cu"}, "other").multiprocessors, none);
    expect_programs_launch(edited());
}

TEST_F(Replays, AClusterSizeThatIsAFunctionAttributeHolds) {
    if (gpu().capability < 90) GTEST_SKIP() << "It has no clusters.";
    EXPECT_EQ(capture({"cluster-attribute.cu"}).config.cluster, Dim3{4});
    const Results results = edited();
    EXPECT_EQ(results.points.at(0).status, Status::ok) << results.points[0].cause;
    EXPECT_EQ(results.capture.value().reproduction, Reproduction::exact);
}

TEST_F(Replays, AStreamsAccessPolicyWindowIsRecorded) {
    if (gpu().capability < 80) GTEST_SKIP() << "It has no persisting L2.";
    const Capture captured = capture({"replay-state.cu"}, "persisting");
    EXPECT_EQ(captured.config.access_window.value().bytes, 4U << 16U);
    EXPECT_GE(captured.persisting_l2_bytes, 4U << 20U);
    expect_programs_launch(edited());
}

TEST_F(Replays, AShortKernelIsTimedAsItsProgramWas) {
    EXPECT_LT(capture({"replay-state.cu"}, "short").origin.repeat_ns.value(), 10'000U);
    const Results results = edited();
    EXPECT_EQ(results.timer, Timer::cupti);
    expect_programs_launch(results);
}

TEST_F(Replays, ACapturePicksItsOwnOverload) {
    capture({"replay-state.cu"}, "overload");
    const Point point = edited().points.at(0);
    EXPECT_EQ(point.status, Status::ok) << point.cause;
    EXPECT_THAT(point.kernel, testing::StartsWith("fill(int*"));
}

using ExperimentChecks = GpuTest;

TEST_F(ExperimentChecks, AVariantMustWriteZerosTooAndStayInsideAndHoldOnOtherData) {
    const Results results =
        sweep(job_of(R"(__global__ void k(const float* in, float* out, int n) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (MODE == 1 && i % 2 == 0) return;
        if (MODE == 2) static_cast<const volatile float*>(in)[i + 1];
        out[i] = i % 2 == 0 ? 0 : MODE == 4 ? in[i] + in[i] : 2 * in[MODE == 3 ? 0 : i];
    })",
                     "[launch]\nblock = 128\ngrid = 8\n[args]\nn = 1024\nin = { count = 1024, value = 3 }\n"
                     "out = { count = 1024, fill = 'zeros' }\n"),
              "none", "MODE=0,1,2,3,4");
    EXPECT_THAT(statuses_of(results),
                ElementsAre(Status::ok, Status::mismatch, Status::fault, Status::mismatch, Status::ok));
    EXPECT_THAT(results.points[1].cause, HasSubstr("does not write all"));
    EXPECT_THAT(results.points[2].cause, HasSubstr("at line 4 reads up to 4 B past the end of 'in'"));
    EXPECT_THAT(results.points[3].cause, HasSubstr("second set of data"));
    EXPECT_THAT(results.points[4].checks,
                ElementsAre(Check::output, Check::written, Check::bounds, Check::second_data));
}

TEST_F(ExperimentChecks, WhatTheReferenceLeftInLocalOrSharedMemoryDoesNotHelpAVariant) {
    const Results results = sweep(job_of(R"(__global__ void k(const int* in, int* out) {
        __shared__ volatile int table[128];
        int own[100];
        for (int i = 0; i < 100; ++i) static_cast<volatile int*>(own)[MODE == 1 ? 0 : i] = 3;
        table[MODE == 2 ? threadIdx.x / 2 : threadIdx.x] = 5;
        __syncthreads();
        out[threadIdx.x] = own[in[threadIdx.x] % 100] + table[127 - threadIdx.x];
    })",
                                         "[launch]\nblock = 128\ngrid = 1\n[args]\nin.count = 128\nout.count = 128\n"),
                                  "none", "MODE=0,1,2");
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok, Status::mismatch, Status::mismatch));
}

TEST_F(ExperimentChecks, LargeNumbersBesideAWrongOneDoNotWidenItsTolerance) {
    for (const char* output : {"{large, large, small, large}", "{101325 + small, 101325 + small, small, small}"}) {
        const Results results =
            sweep(job_of(fmt(R"(__global__ void k(const float* in, float4* out) {{
            const float large = -1e9f, small = in[threadIdx.x] * FACTOR;
            out[threadIdx.x] = {};
        }})",
                             output),
                         "[launch]\nblock = 128\ngrid = 1\n[args]\nin.count = 128\nout.count = 128\n"),
                  "none", "FACTOR=1,0,1.000001f");
        EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok, Status::mismatch, Status::ok)) << output;
    }
}

TEST_F(ExperimentChecks, NoChangedSourceIsRecommendedIfABufferCouldNotBeChecked) {
    const Results results = sweep(job_of(R"(__global__ void k(long long* stamps, float* out) {
        __nanosleep(SLEEP);
        stamps[threadIdx.x] = clock64();
        out[threadIdx.x] = 1;
    })",
                                         "[launch]\nblock = 32\ngrid = 1\n[args]\nstamps.count = 32\nout.count = 32\n"),
                                  "none", "SLEEP=200000,0");
    EXPECT_THAT(results.points.at(1).unchecked, ElementsAre("stamps"));
    EXPECT_EQ(best_point(results), 0U);
    EXPECT_THAT(summary_of(results), HasSubstr("'stamps' could not be checked"));
}

}  // namespace
}  // namespace spillway::test
