// A launch is the one that was asked for, or is refused with the cause.

#include "engine/launch/fill.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

/// Why a sweep with no GPU says that the launch cannot be made.
std::string refusal(const std::string& source, const std::string& experiment) {
    const Job job = job_of(source, experiment);
    if (const Planning planning = planning_of(job); !planning.plan) return planning.plan.error().message;
    Launcher launcher;
    return must(run_sweep(pool(), launcher, {job, {.caps = std::vector<Cap>{none}}})).points.at(0).cause;
}

TEST(LaunchLimits, SixtyFourBitNumbersStayExact) {
    const auto first_key = [](const std::string& fill) {
        const Job job = job_of("__global__ void k(unsigned long long* in) { *in += 1; }",
                               fmt("args.in = {{ count = 1, {} }}", fill));
        return load(Scalar::u64, fill_bytes(must(planning_of(job).plan).workload.buffers.at(0), 1).data());
    };
    EXPECT_EQ(first_key("fill = 'constant', value = 9007199254740993"), 9007199254740993.0L);
    EXPECT_EQ(first_key("fill = 'constant', value = '18446744073709551615'"), 18446744073709551615.0L);
    EXPECT_EQ(first_key("fill = 'uniform', min = 9007199254740993, max = 9007199254740993"), 9007199254740993.0L);
}

TEST(LaunchLimits, AHandleIsNeverMadeUp) {
    EXPECT_THAT(refusal("__global__ void k(cudaTextureObject_t t, float* p) { *p = tex1Dfetch<float>(t, 0); }", ""),
                HasSubstr("args.t.dims: This is a texture object"));
    EXPECT_THAT(error_of(planning_of(job_of_file(case_file("tensor-map/tile.cu"))).plan),
                HasSubstr("This is a tensor map"));
}

TEST(LaunchLimits, ASetUpKernelsGridIsCheckedToo) {
    EXPECT_THAT(refusal("__global__ void k(int* p) { *p = 1; }\n__global__ void fill(int* p) { *p = 2; }",
                        "kernel = 'k'\nsetup = { kernel = 'fill', grid = [1, 1, 70000] }"),
                HasSubstr("65,535"));
}

TEST(LaunchLimits, ACapUnderWhatSetmaxnregNeedsIsRefused) {
    const std::string source = R"(__global__ void __launch_bounds__(384, 1) k(float* x) {
        if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        else asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        x[threadIdx.x] = 1;
    })";
    Launcher launcher;
    const Results results = must(run_sweep(
        pool(), launcher, {job_of(source, "", {.arch = {90, "a"}}), {.caps = std::vector<Cap>{128, 168, none}}}));
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::invalid_launch, Status::not_launched, Status::not_launched));
    EXPECT_THAT(results.points[0].cause, AllOf(HasSubstr("setmaxnreg"), HasSubstr("168")));
}

TEST(LaunchLimits, ARequiredBlockAndClusterAreTheOnesPlanned) {
    const std::string source = "__global__ void __block_size__((16, 4, 1), (2, 1, 1)) k(int* p) { *p = 1; }";
    const LaunchConfig config = must(planning_of(job_of(source, "launch.grid = 6")).plan).call.config;
    EXPECT_EQ(config.block, (Dim3{16, 4, 1}));
    EXPECT_EQ(config.cluster, (Dim3{2, 1, 1}));
    EXPECT_THAT(refusal(source, "launch.grid = 5"), HasSubstr("cluster"));
    EXPECT_THAT(refusal(source, "launch = { block = 64, grid = 6 }"), HasSubstr("requires 16 x 4 x 1"));
}

}  // namespace
}  // namespace spillway::test
