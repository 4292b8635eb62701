#include <sstream>

#include <rapidcheck/gtest.h>

#include "engine/capture/program_run.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/job/capturing.hpp"
#include "engine/job/kernel_source.hpp"
#include "engine/report/capture_text.hpp"
#include "engine/results/results_file.hpp"
#include "engine/results/verdict.hpp"
#include "tests/support/captures.hpp"

namespace spillway::test {
namespace {

/// All that follows the description, end to end.
Result<std::string> contents_of_capture(const std::string& bytes) {
    SPILLWAY_LET(reader, CaptureReader::open(std::make_unique<std::istringstream>(bytes), "a.capture"));
    SPILLWAY_LET(all, reader.read_cubin());
    const auto append = [&](std::size_t, std::uint64_t, std::string_view piece) {
        all += piece;
        return Result<>();
    };
    SPILLWAY_TRY(reader.read_before(append));
    SPILLWAY_TRY(reader.read_changes(append));
    return all;
}

std::string pretend_contents() {
    PretendProgram program;
    return "cubin" + program.contents[PretendProgram::bias] + program.contents[PretendProgram::graph] +
           program.contents[PretendProgram::edges] + program.contents[PretendProgram::pool] + std::string(1023, 'p') +
           "q";
}

class CaptureFiles : public testing::Test {
protected:
    [[nodiscard]] Job captured_job(const std::string& source = graph_kernel, const std::string& experiment = {}) const {
        return job_of(source, fmt("capture = '{}'\n{}", file.string(), experiment));
    }

    Scratch scratch;
    PretendProgram program;
    fs::path file = program.record(scratch / "a.capture");
};

TEST_F(CaptureFiles, HoldWhatTheKernelCanReachAndAreTheUsersAlone) {
    EXPECT_EQ(must(read_capture(file)), program.capture);
    EXPECT_EQ(program.capture.memory.size(), 4U);
    EXPECT_THAT(program.capture.memory.back().changed_blocks, ElementsAre(1));
    EXPECT_TRUE(must(contents_of_capture(scratch.read("a.capture"))) == pretend_contents());
    EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(CaptureFiles, FormatOneStillOpens) {
    const fs::path fixture = test_file("fixtures/capture-1.capture");
    EXPECT_EQ(must(read_capture(fixture)), program.capture);
    EXPECT_TRUE(must(contents_of_capture(must(read_file(fixture)))) == pretend_contents());
}

TEST_F(CaptureFiles, FormatTwoStillOpens) {
    const fs::path fixture = test_file("fixtures/capture-2.capture");
    Capture& capture = program.capture;
    capture.config.cache_config = 2;
    capture.config.cluster_scheduling = 1;
    capture.config.preferred_cluster = Dim3{4};
    capture.config.access_window = {PretendProgram::edges, 4000, 0x3f800000, 2, 1};
    capture.persisting_l2_bytes = 1U << 20U;
    capture.multiprocessors = 16;
    capture.origin.repeat_ns = 1'900'000;
    must(update_description(file, capture));
    EXPECT_EQ(must(read_capture(file)), capture);
    EXPECT_EQ(must(read_capture(fixture)), capture);
    EXPECT_TRUE(must(contents_of_capture(must(read_file(fixture)))) == pretend_contents());
}

TEST_F(CaptureFiles, FormatThreeStillOpens) {
    const fs::path fixture = test_file("fixtures/capture-3.capture");
    Capture& capture = program.capture;
    capture.memory.back().pool = {PretendProgram::pool, 1U << 30U};
    capture.origin.local_bytes = 16;
    capture.origin.spill_instructions = 2;
    capture.in_program = {{{{1, 2, {8}, {128}, 0, std::vector{raw_bytes(1000), std::string(pointer_mark)}, 3, 3, 600}},
                           {0},
                           {{1, 1, true}}},
                          3,
                          600,
                          1000,
                          {{7, 400}, {8, 200}}};
    EXPECT_EQ(must(read_capture(fixture)), capture);
    EXPECT_TRUE(must(contents_of_capture(must(read_file(fixture)))) == pretend_contents());
}

TEST_F(CaptureFiles, AnyChangedBitOrCutIsRefused) {
    const std::string bytes = scratch.read("a.capture");
    EXPECT_TRUE(rc::check([&](bool cuts) {
        std::string damaged = bytes;
        const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()));
        damaged[at] = static_cast<char>(damaged[at] ^ (1 << *rc::gen::inRange(0, 8)));
        RC_ASSERT(!contents_of_capture(cuts ? bytes.substr(0, at) : damaged));
    }));
    EXPECT_THAT(error_of(contents_of_capture(bytes.substr(0, bytes.size() - 1))), HasSubstr("It is cut short"));
    EXPECT_THAT(error_of(contents_of_capture(std::string(bytes).replace(16, 1, "\4"))), HasSubstr("has format 4"));
    EXPECT_THAT(error_of(contents_of_capture("hello")), HasSubstr("is not a capture"));
}

TEST_F(CaptureFiles, TooMuchMemoryIsRefusedBeforeItIsRead) {
    PretendProgram other;
    EXPECT_THAT(error_of(ReachableMemory::read(other.capture, other.memory(), 1 << 20)),
                HasSubstr("over the limit of 1 MiB"));
}

TEST_F(CaptureFiles, GiveTheLaunchAndBuffersWithTheSourcesNamesAndTypes) {
    const Planning planning =
        planning_of(captured_job(graph_kernel, "values.n = 5\nwork.items = 'n'\nargs.graph.count = 9"));
    const LaunchPlan plan = must(planning.plan);
    EXPECT_EQ(plan.call.config, program.capture.config);
    EXPECT_EQ(plan.work.items, 1000);
    EXPECT_THAT(guesses_in(planning.fields), IsEmpty());
    std::vector<std::string> buffers;
    buffers.reserve(plan.workload.buffers.size());
    for (const Buffer& buffer : plan.workload.buffers)
        buffers.push_back(fmt("{} {} {}{}", buffer.name, buffer.count, scalar_names[buffer.runs[0].scalar],
                              buffer.captured->may_be_output ? " output" : ""));
    EXPECT_THAT(buffers, ElementsAre("bias 1 float", "graph 4 uint32", "graph[0].edges 1000 int32",
                                     "allocation_3 128 uint32 output", "graph[0].values 1048704 float output"));
}

TEST_F(CaptureFiles, AChangedSignatureIsRefusedWithTheDifference) {
    const auto problem_with = [&](const char* from, const char* to) {
        return error_of(planning_of(captured_job(replace_all(graph_kernel, from, to))).plan);
    };
    EXPECT_THAT(problem_with("int n,", "float n,"), HasSubstr("parameter 1, 'n', is float, and was int"));
    EXPECT_THAT(problem_with("* graph)", "* graph, int more)"), HasSubstr("it has 3 parameters"));
    EXPECT_THAT(problem_with("float bias", "double bias"), HasSubstr("'bias' has 8 bytes, and had 4"));
    EXPECT_EQ(problem_with("const Graph* graph", "Graph* __restrict__ graph"), "(no error)");
}

TEST_F(CaptureFiles, TheExperimentsExpressionsOverrideTheConfigurationAndAGridFollowsItsBlock) {
    const auto grid_for = [&](const std::string& source, const std::string& experiment) {
        return must(planning_of(must(with_configuration(captured_job(source, experiment), {.block = Dim3{32}}))).plan)
            .call.config.grid.x;
    };
    EXPECT_EQ(grid_for(graph_kernel, ""), 32U);
    EXPECT_EQ(grid_for(graph_kernel, "launch.grid = 'n / block_x'"), 31U);
    EXPECT_EQ(grid_for(replace_all(graph_kernel, " * blockDim.x + threadIdx.x", ""), ""), 8U);
}

TEST_F(CaptureFiles, ASweepTimesTheOriginalFirstAndItsResultsSaySo) {
    Launcher launcher(fake_worker(scratch / "log"));
    const Results results =
        must(run_sweep(pool(), launcher, {captured_job(), must(parse_axes({"none"}, {})), must(launcher.gpus())[0]}));
    EXPECT_THAT(launches_in(scratch.read("log")), testing::StartsWith("prepare; original; launch 1000; "));
    EXPECT_THAT(
        against_the_capture(must(parse_results(to_json(results)))),
        AllOf(HasSubstr("exactly and takes 2 ms; in solver it took 2 ms."), HasSubstr("The source as written is 2")));
    EXPECT_THAT(to_json(results), HasSubstr(R"("workload": "capture")"));
}

TEST_F(CaptureFiles, AReplayTakesTheCacheStateThatMatchesTheProgramUnlessOneIsChosen) {
    Capture capture = must(read_capture(file));
    capture.origin.time_ns = 1'100'000;
    capture.origin.repeat_ns = 1'000'000;
    must(update_description(file, capture));
    const auto swept = [&](const std::string& experiment) {
        Launcher launcher(fake_worker());
        return must(run_sweep(
            pool(), launcher,
            {captured_job(graph_kernel, experiment), must(parse_axes({"none"}, {})), must(launcher.gpus())[0]}));
    };
    EXPECT_EQ(swept("").timing.cache, CacheMode::warm);
    EXPECT_THAT(summary_of(swept("")), Not(HasSubstr("The replay takes")));
    EXPECT_THAT(summary_of(swept("timing.cache = 'flushed'")), HasSubstr("The replay takes 100% more time"));
}

TEST_F(CaptureFiles, ACapturePicksItsOwnOverload) {
    const Job job = captured_job(std::string(graph_kernel) + "__global__ void relax(float* other) { *other = 1; }");
    EXPECT_EQ(must(planning_of(job).plan).call.kernel, "relax(int, Graph const*)");
}

TEST_F(CaptureFiles, AnOverrunIsAFaultUnlessTheProgramMakesItToo) {
    const auto swept = [&](const char* name) {
        PretendProgram overrunning;
        overrunning.capture.parameters[0] = raw_bytes(107);
        file = overrunning.record(scratch / name);
        Launcher launcher(fake_worker());
        return must(
            run_sweep(pool(), launcher, {captured_job(), must(parse_axes({"none"}, {})), must(launcher.gpus())[0]}));
    };
    EXPECT_THAT(swept("sound.capture").points[0].cause, HasSubstr("The captured cubin does not"));
    const Results same = swept("overruns.capture");
    EXPECT_EQ(best_point(same), 0U);
    EXPECT_THAT(same.remarks, Contains(HasSubstr("The program's own cubin does so too")));
}

TEST_F(CaptureFiles, TakenAddressesAreTriedInAFewNewWorkersAndThenNoMore) {
    fs::rename(file, scratch / "taken.capture");
    file = scratch / "taken.capture";
    Launcher launcher(fake_worker(scratch / "log"));
    const Results results =
        must(run_sweep(pool(), launcher, {captured_job(), must(parse_axes({"none"}, {})), must(launcher.gpus())[0]}));
    EXPECT_EQ(results.points[0].cause, "Its addresses are in use.");
    EXPECT_EQ(launches_in(scratch.read("log")), "prepare; prepare; prepare; prepare; prepare; ");
}

TEST_F(CaptureFiles, TheSourceIsFoundByLineInformationOrByTheProjectsDatabase) {
    const fs::path header = scratch.write("src/graph.cuh", graph_kernel);
    const fs::path source = scratch.write("src/graph.cu", "#include \"graph.cuh\"\n");
    scratch.write("src/other.cu", "__global__ void other() {}\n");
    Capture capture = program.capture;
    capture.origin.folder = scratch / "";
    EXPECT_EQ(find_kernel_source(capture).value().file, real_path(source));
    scratch.write("copy/graph.cu", graph_kernel);
    EXPECT_FALSE(find_kernel_source(capture));
    capture.origin.source = header;
    EXPECT_EQ(find_kernel_source(capture).value().file, real_path(header));

    const auto entry = [&](const char* name) {
        return fmt(R"({{"directory": "{0}", "file": "{1}", "command": "nvcc -c {1}"}})", (scratch / "src").string(),
                   name);
    };
    scratch.write("build/compile_commands.json", fmt("[{}, {}]", entry("other.cu"), entry("graph.cu")));
    capture.origin.source.clear();
    EXPECT_EQ(find_kernel_source(capture).value().file, real_path(source));
}

TEST(Selections, MatchNamesExactlyBeforeTheirParts) {
    const auto match = [](const char* pattern) { return match_of({{pattern}}, "_ZN2ns5scaleIfLi4EEEvPT_"); };
    for (const char* exact : {"scale", "ns::scale", "ns::scale<float,4>", "_ZN2ns5scaleIfLi4EEEvPT_"})
        EXPECT_EQ(match(exact), Match::exact) << exact;
    EXPECT_EQ(match("sca*float"), Match::partial);
    EXPECT_EQ(match("double"), Match::none);
}

TEST(CubinVariables, LeaveOutStringsAndAddresses) {
    const Build build = build_of(R"(
__constant__ float gain[2];
__device__ int counter;
__device__ int* where = &counter;
__global__ void k() { printf("%d %f", *where, gain[counter]); })");
    std::vector<std::string> names;
    for (const auto& [symbol, is_constant] : variables_in(build.cubin))
        names.push_back(symbol + (is_constant ? " constant" : ""));
    EXPECT_THAT(names, testing::UnorderedElementsAre("gain constant", "counter"));
}

}  // namespace
}  // namespace spillway::test
