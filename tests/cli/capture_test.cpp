#include <csignal>

#include "engine/capture/program_run.hpp"
#include "tests/cli/cli.hpp"
#include "tests/support/captures.hpp"

namespace spillway::test {
namespace {

using CaptureCommand = Cli;

TEST_F(CaptureCommand, PassesOutputStatusAndSignalsThrough) {
    EXPECT_EQ(spillway({"capture", "--", "sh", "-c", "echo \"$0\"; echo err >&2; exit 7", "--json $HOME"}), 7);
    EXPECT_EQ(output, "--json $HOME\n");
    EXPECT_EQ(errors, "err\nspillway: The program exited with status 7.\nspillway: The program launched no kernel.\n");
    EXPECT_EQ(spillway({"capture", "--list", "true"}), 1);
    EXPECT_EQ(spillway({"capture", "--", "sh", "-c", "kill -KILL $$"}), 128 + SIGKILL);
    EXPECT_THAT(errors, HasSubstr("ended by signal 9"));
    EXPECT_EQ(spillway({"capture", "--", "sh", "-c",
                        "trap 'exit 5' TERM; sleep 0.2; (kill $PPID; true); for i in $(seq 200); do sleep 0.1; done"}),
              5);
    EXPECT_EQ(spillway({"capture", "--", "./missing"}), 2);
    EXPECT_THAT(errors, HasSubstr("Cannot start ./missing"));
}

TEST_F(CaptureCommand, ListsKernelsByTime) {
    const std::string program = pretend_program(scratch);
    ASSERT_EQ(spillway({"capture", "--list", "--json", "--", program, "100"}), 0);
    EXPECT_EQ(errors, "solved 100\n");
    const json kernels = json::parse(output).at("kernels");
    expect_keys(kernels.at(0), {{"name", "relax"},
                                {"launches", 3},
                                {"time_ms", 6},
                                {"registers", 16},
                                {"occupancy", 1},
                                {"block", {128, 1, 1}}});
    expect_keys(kernels.at(1), {{"name", "tiny"}, {"occupancy", 0.5}});
    EXPECT_FALSE(is_present(scratch / "solver.capture"));
}

TEST_F(CaptureCommand, WritesTheCaptureOrSaysWhyNot) {
    const std::string program = pretend_program(scratch);
    ASSERT_EQ(spillway({"capture", "--", program}), 0) << errors;
    EXPECT_THAT(errors, HasSubstr("in solver.capture. It holds the program's data"));
    const std::string captured = scratch.read("solver.capture");
    EXPECT_EQ(spillway({"capture", "--kernel", "gemm", "--", program}), 1);
    EXPECT_THAT(errors, AllOf(HasSubstr("no kernel that matches 'gemm'"), HasSubstr("relax"), HasSubstr("tiny")));
    EXPECT_EQ(spillway({"capture", "--kernel", "tiny", "--skip", "4", "--", program}), 1);
    EXPECT_THAT(errors, HasSubstr("launched only 1 time"));
    EXPECT_EQ(scratch.read("solver.capture"), captured);

    scratch.write("graph.cu", graph_kernel);
    EXPECT_EQ(spillway({"capture", "-o", "graph.cu", "--", program}), 2);
    EXPECT_EQ(spillway({"sweep", "solver.capture"}), 2);
    EXPECT_THAT(errors, HasSubstr("is a capture"));
    EXPECT_EQ(spillway({"sweep", "graph.cu", "--capture", "solver.capture", "--out", "solver.capture"}), 2);
    ASSERT_EQ(spillway({"sweep", "graph.cu", "--capture", "solver.capture", "--no-launch", "--caps", "none", "--json"}),
              0)
        << errors;
    EXPECT_EQ(json::parse(output).at("workload"), "capture");
    EXPECT_EQ(json::parse(output).at("points").at(0).at("block"), 128);
    EXPECT_EQ(spillway({"replay", "solver.capture"}), 3);
}

TEST_F(CaptureCommand, TopWritesAFolderAndNamesTheKernelsThatItLacks) {
    const std::string program = pretend_program(scratch);
    EXPECT_EQ(spillway({"capture", "--top", "2", "-o", "one.capture", "--", program}), 2);
    ASSERT_EQ(spillway({"capture", "--top", "2", "--json", "--", program}), 1) << errors;
    const json recorded = json::parse(output).at("recorded");
    expect_keys(recorded.at(0),
                {{"name", "relax"}, {"time_share", 6 / 6.5}, {"most_time_saved", nullptr}, {"source", nullptr}});
    expect_keys(recorded.at(0).at("captures").at(0), {{"file", "solver.captures/1-relax.capture"}});
    EXPECT_THAT(recorded.at(1).at("problem").get<std::string>(), HasSubstr("No launch of tiny"));
    EXPECT_EQ(must(read_capture(scratch / "solver.captures/1-relax.capture")).in_program.value().all_kernels_ns,
              6'500'000U);
    EXPECT_EQ(spillway({"capture", "--top", "2", "--", "true"}), 1);
    EXPECT_FALSE(is_present(scratch / "true.captures"));
}

TEST_F(CaptureCommand, StopAfterEndsTheProgramAndIsNoFailure) {
    const std::string program = pretend_program(scratch);
    EXPECT_EQ(spillway({"capture", "--stop-after", "20", "--", program}), 2);
    ASSERT_EQ(spillway({"capture", "--stop-after", "1s", "--json", "--", "sh", "-c", program + "; exec sleep 30"}), 0)
        << errors;
    expect_keys(json::parse(output), {{"stopped", true}, {"signal", nullptr}});
    EXPECT_TRUE(read_capture(scratch / "sh.capture"));
}

TEST_F(CaptureCommand, AProgramIsBuiltFromAFileWithAMain) {
    const Job job = job_of("#include <cstdio>\n__global__ void k() {}\nint main(int, char** v) { std::puts(v[1]); }");
    const CaptureRequest request{{"mine", "hello"}, must(pool().build_program(job.source, job.options))};
    EXPECT_EQ(must(capture_program(request, Streams::collected)).printed, "hello\n");
    EXPECT_THAT(error_of(pool().build_program(job_of(graph_kernel).source, {})), HasSubstr("main is not defined"));
}

}  // namespace
}  // namespace spillway::test
