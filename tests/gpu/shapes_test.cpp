// Launches whose shape or code the kernel's own attributes and its project decide.

#include "engine/compile/compile_commands.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {
namespace {

using BuiltProjects = GpuTest;

TEST_F(BuiltProjects, ASixtyFourBitConstantArrivesExactly) {
    EXPECT_EQ(numbers<std::uint64_t>(launch(job_of_file(case_file("big-constant/keys.cu"))), "out"),
              std::vector<std::uint64_t>(32, 9007199254740993));
}

TEST_F(BuiltProjects, ALinkedKernelRunsItsOtherFilesCode) {
    const fs::path source = case_file("linked/caller.cu");
    const ProjectOptions project = must(read_compile_commands(case_file("linked/compile_commands.json"), source));
    const Job job =
        must(make_job({source, must(read_file(source))},
                      must(parse_experiment("launch = { block = 32, grid = 1 }\n"
                                            "args = { in = { count = 30000, fill = 'zeros' }, out.count = 32 }",
                                            "/nowhere/caller.spillway.toml")),
                      project.options, ""));
    EXPECT_EQ(numbers<float>(launch(job), "out"), std::vector(32, std::numeric_limits<float>::infinity()));
}

class Hopper : public GpuTest {
protected:
    void SetUp() override {
        GpuTest::SetUp();
        if (!IsSkipped() && !HasFailure() && gpu().capability != 90) GTEST_SKIP() << "It needs an sm_90 GPU.";
    }
};

TEST_F(Hopper, TheGridIsInBlocksWhenBlocksAreClusters) {
    const Job job = job_of(R"(__global__ void __block_size__((16, 4, 1), (2, 1, 1)) k(int* out) {
        if (threadIdx.x + threadIdx.y == 0) atomicAdd(out, 1);
        out[1] = blockDim.x * blockDim.y;
    })",
                           "launch.grid = 6\nargs.out = { count = 2, fill = 'zeros' }");
    EXPECT_THAT(numbers<int>(launch(job), "out"), ElementsAre(6, 64));
}

TEST_F(Hopper, SetUpAndReferenceKernelsKeepTheirAttributes) {
    const Job job = job_of(R"(#include <cooperative_groups.h>
        __global__ void fill(int* in) {
            in[blockIdx.x] = 1;
            cooperative_groups::this_grid().sync();
            if (blockIdx.x == 0 && threadIdx.x == 0) in[4] = in[0] + in[1] + in[2] + in[3];
        }
        __global__ void right(int* in, int* out) { *out = in[4] * cooperative_groups::this_cluster().num_blocks(); }
        __global__ void k(int* in, int* out) { *out = 8; })",
                           "kernel = 'k'\nlaunch = { block = 32, grid = 4 }\nsetup.kernel = 'fill'\n"
                           "reference = { kernel = 'right', cluster = 2 }\ncheck.keep = ['in']\n"
                           "args = { in = { count = 5, fill = 'zeros' }, out.count = 1 }");
    const Results results = sweep(job);
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok)) << results.points[0].cause;
}

TEST_F(Hopper, OnlyTheCapsThatSetmaxnregAllowsAreLaunched) {
    const Job job = job_of(R"(__global__ void __launch_bounds__(384, 1) k(float* x) {
        if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        else asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        x[threadIdx.x] = 1;
    })",
                           "launch.grid = 1", {.arch = {90, "a"}});
    Launcher launcher;
    EXPECT_THAT(
        statuses_of(must(run_sweep(pool(), launcher, {job, {.caps = std::vector<Cap>{128, 168, none}}, gpu()}))),
        ElementsAre(Status::invalid_launch, Status::ok, Status::ok));
}

}  // namespace
}  // namespace spillway::test
