// Kernels in graphs and in memory pools, several kernels of one run, and several launches of one kernel.

#include <cstring>

#include "engine/capture/capture_file.hpp"
#include "engine/results/verdict.hpp"
#include "engine/sweep/headroom.hpp"
#include "tests/gpu/program_test.hpp"

namespace spillway::test {
namespace {

class WholeProgram : public ProgramTest {
protected:
    void expect_exact_replay() {
        const Results results = edited();
        EXPECT_EQ(results.points.at(0).status, Status::ok) << results.points[0].cause;
        EXPECT_EQ(results.capture.value().reproduction, Reproduction::exact);
    }
};

TEST_F(WholeProgram, EachLaunchOfAnUpdatedGraphHasItsOwnData) {
    build({"graph-update.cu"});
    for (const std::uint64_t skip : {0, 1, 2}) {
        EXPECT_THAT(record(request_for("", {{"twice"}, skip})).printed, HasSubstr("step 3: 0, y = 106"));
        CaptureReader reader = must(CaptureReader::open(file_));
        std::vector<float> firsts;
        const auto take = [&](std::size_t, std::uint64_t, std::string_view bytes) {
            std::memcpy(&firsts.emplace_back(), bytes.data(), sizeof(float));
            return Result<>();
        };
        ASSERT_TRUE(reader.read_cubin() && reader.read_before(take) && reader.read_changes(take));
        EXPECT_THAT(firsts, ElementsAre(skip + 1, testing::_, 2 * (skip + 1)));
    }
    expect_exact_replay();
}

TEST_F(WholeProgram, HandBuiltGraphsReplayAndAreLeftAsTheyWere) {
    build({"graphs.cu"});
    for (const char* what : {"arguments", "branches", "child", "owned", "pageable"}) {
        SCOPED_TRACE(what);
        const CaptureReport report = record(request_for(what));
        EXPECT_THAT(report.printed,
                    HasSubstr(what == std::string("owned") ? "no error, y = 2" : "no error, y = 8, 0 nodes added"));
        EXPECT_EQ(report.first_capture()->capture.kernel(), "work");
        EXPECT_TRUE(report.first_capture()->capture.origin.time_ns);
        EXPECT_EQ(report.kernels.at(0).launches(), 4U);
        EXPECT_EQ(report.kernels[0].summary.varying_parameters.size(), what == std::string("arguments") ? 1U : 0U);
        expect_exact_replay();
    }
    const CaptureReport refused = must(capture_program(request_for("device"), Streams::collected));
    EXPECT_THAT(refused.printed, HasSubstr("no error"));
    EXPECT_THAT(refused.problem, AllOf(HasSubstr("work ran only"), HasSubstr("launched from the device")));
}

TEST_F(WholeProgram, MemoryThatAGraphAllocatedAndNormalizedArraysAreRecorded) {
    build({"untracked-memory.cu"});
    for (const char* what : {"graph", "unorm"}) {
        record(request_for(what));
        expect_exact_replay();
    }
}

TEST_F(WholeProgram, KernelsThatWaitForEachOtherAreNotStalled) {
    build({"peer-wait.cu"});
    for (const std::size_t kernels : {1, 3}) {
        CaptureRequest request = request_for("", {.takes_longest = true, .kernels = kernels});
        request.output = scratch_ / "all";
        request.is_output_a_folder = true;
        const CaptureReport report = record(request);
        EXPECT_EQ(report.printed, "waits given up: 0\n");
        EXPECT_EQ(report.first_capture()->capture.kernel(), "work");
    }
}

TEST_F(WholeProgram, OnlyWhatTheLaunchTouchesOfAPoolIsRecorded) {
    build({"arena.cu"});
    for (const auto& [what, kernel, most_bytes] : {std::tuple("offset", "at_offset", 20'000'000U),
                                                   {"nested", "follow", 200'000'000U},
                                                   {"plain", "add", 200'000'000U}}) {
        SCOPED_TRACE(what);
        EXPECT_LT(record(request_for(what, {{kernel}})).first_capture()->capture.memory_bytes(), most_bytes);
        expect_exact_replay();
    }
    EXPECT_EQ(edited("in[i] + *bias", "in[i] + *bias + (in[i + 100000000] == 7)").points.at(0).status, Status::fault);
}

TEST_F(WholeProgram, LaunchesThatDifferAreRecordedAndSweptTogether) {
    build({"arena.cu"});
    const CaptureReport report = record(request_for("sizes", {.takes_longest = true, .launches = 3}));
    const auto& launches = report.recorded.at(0).launches;
    ASSERT_EQ(launches.size(), 2U);
    EXPECT_GT(launches[0].capture.config.grid.x, launches[1].capture.config.grid.x);
    const Results results = edited();
    ASSERT_EQ(results.capture.value().weighed_launches.size(), 2U) << join(results.remarks, " ");
    EXPECT_GT(results.capture->weighed_launches[0].share, 0.7);
    EXPECT_TRUE(results.points.at(0).weighted_times);
    EXPECT_THAT(edited("in[i] + *bias", "in[i] + *bias + (gridDim.x < 10000)").points.at(0).cause,
                testing::StartsWith("On launch "));

    ProgramSurvey survey = survey_of(report);
    survey.headrooms.at(0).source = KernelSource{source_};
    Launcher launcher;
    measure_headrooms(survey, pool(), launcher, {});
    const Headroom headroom = must(survey.headrooms[0].headroom);
    EXPECT_EQ(headroom.ceiling, Ceiling::memory);
    EXPECT_NEAR(headroom.fraction, 0.75, 0.35);
}

TEST_F(WholeProgram, AProgramThatRunsOnIsStoppedAndItsCaptureKept) {
    build({"arena.cu"});
    CaptureRequest request = request_for("endless", {{"add"}});
    request.stop_after_seconds = 8;
    const CaptureReport report = record(request);
    EXPECT_TRUE(report.was_stopped && report.is_complete);
    EXPECT_EQ(report.end.status, 0);
    EXPECT_LT(report.first_capture()->capture.in_program.value().launches, 2000U);
}

}  // namespace
}  // namespace spillway::test
