#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {
namespace {

using Arguments = GpuTest;

TEST_F(Arguments, EveryKindOfParameterArrives) {
    const std::string source = R"(
#include <cuda_bf16.h>
#include <cuda_fp16.h>
struct Span { char tag; const double* data; struct { short lo, hi; } range; float weights[2]; };
__constant__ float table[3];
__constant__ Span* unused;
__device__ int2 origin;
extern "C" __global__ void k(bool b, signed char c, unsigned short s, long long l, __half h, __nv_bfloat16 f, double d,
                             float3 v, Span span, const int* absent, double* out) {
    const double all[] = {(double)b, (double)c, (double)s, (double)(l - 9007199254740992), (float)h, (float)f, d, v.x, v.z,
                          (double)span.tag, span.data[3], (double)span.range.hi, span.weights[1], table[2], (double)origin.y,
                          (double)(absent == nullptr)};
    for (int i = 0; i < 16; ++i) out[i] = all[i];
})";
    const std::string experiment = R"(
launch = { block = 1, grid = 1 }
[args]
b = true
c = -7
s = 65535
l = 9007199254740993
h = 0.5
f = -3
d = "1 / 8"
v = [1, 2, 3]
span = { tag = 65, data = { count = 4, fill = "iota" }, range = { lo = 0, hi = -9 }, weights = [4, 5] }
absent = "null"
out.count = 16
[variables]
table = [6, 7, 8]
origin = { x = 0, y = 11 }
)";
    for (const Compiler compiler : {Compiler::nvrtc, Compiler::nvcc})
        EXPECT_THAT(numbers<double>(launch(job_of(source, experiment, {.compiler = compiler})), "out"),
                    ElementsAre(1, -7, 65535, 1, 0.5, -3, 0.125, 1, 3, 65, 3, -9, 5, 8, 11, 1));
}

TEST_F(Arguments, ASetUpKernelFillsTheInputs) {
    const Snapshot snapshot =
        launch(job_of("__device__ int bias;"
                      "__global__ void fill(int* in, int step) { in[threadIdx.x] = step * threadIdx.x; bias = 100; }"
                      "__global__ void k(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x] + bias; }",
                      "kernel = 'k'\nlaunch = { block = 3, grid = 1 }\nsetup.kernel = 'fill'\n"
                      "args = { step = 7, in.count = 3, out.count = 3 }"));
    EXPECT_THAT(numbers<int>(snapshot, "out"), ElementsAre(100, 107, 114));
}

TEST_F(Arguments, ThreeDimensionsAndAllOfSharedMemory) {
    const Snapshot snapshot = launch(
        job_of("__global__ void k(int last, int* out) { extern __shared__ char s[]; s[last] = 1; __syncthreads();"
               "atomicAdd(out, s[last]); atomicMax(out + 1, threadIdx.z); atomicMax(out + 2, blockIdx.z); }",
               fmt("launch = {{ block = [2, 3, 4], grid = [5, 6, 7], shared = {0} }}\nargs = {{ last = '{0} - 1', "
                   "out.count = 3 }}",
                   gpu().max_shared_bytes)));
    EXPECT_THAT(numbers<int>(snapshot, "out"), ElementsAre(5040, 3, 6));
}

TEST_F(Arguments, ACooperativeLaunchIsGuessedAndSynchronisesTheGrid) {
    const Snapshot snapshot =
        launch(job_of("#include <cooperative_groups.h>\n"
                      "__global__ void k(int* out) { if (threadIdx.x == 0) atomicAdd(out, 1);"
                      "cooperative_groups::this_grid().sync(); atomicMax(out + 1, gridDim.x - *(volatile int*)out); }",
                      "args.out.count = 2"));
    EXPECT_THAT(numbers<int>(snapshot, "out"), ElementsAre(gpu().multiprocessors, 0));
}

TEST_F(Arguments, ClustersComeFromTheFileOrTheAttribute) {
    if (gpu().capability < 90) GTEST_SKIP() << "Clusters need sm_90.";
    const auto cluster_size = [&](const std::string& attribute, const std::string& key) {
        return numbers<int>(launch(job_of(fmt("#include <cooperative_groups.h>\n__global__ void {} k(int* out) "
                                              "{{ *out = cooperative_groups::this_cluster().num_blocks(); }}",
                                              attribute),
                                          "args.out.count = 1\n[launch]\nblock = 32\ngrid = 8\n" + key)),
                            "out")
            .at(0);
    };
    EXPECT_EQ(cluster_size("", "cluster = 4"), 4);
    EXPECT_EQ(cluster_size("__cluster_dims__(2, 1, 1)", ""), 2);
}

TEST_F(Arguments, RelocatableCodeIsLinkedAndRuns) {
    for (const Compiler compiler : {Compiler::nvrtc, Compiler::nvcc}) {
        const Snapshot snapshot = launch(job_of(
            "__device__ __noinline__ int twice(int x) { return 2 * x; }"
            "static __global__ void k(int* out) { out[threadIdx.x] = twice(threadIdx.x); }",
            "launch = { block = 3, grid = 1 }\nargs.out.count = 3", {.compiler = compiler, .relocatable = true}));
        EXPECT_THAT(numbers<int>(snapshot, "out"), ElementsAre(0, 2, 4));
    }
}

TEST_F(Arguments, OrdinaryKernelsRunOnGuessesAlone) {
    for (const auto& file : fs::directory_iterator(test_file("kernels"))) {
        const Results results = sweep(job_of_file(file.path()), "32,none");
        for (const Point& point : results.points)
            EXPECT_EQ(point.status, Status::ok) << file.path() << ": " << point.cause;
        EXPECT_THAT(join(results.remarks, " "), AllOf(Not(HasSubstr("nothing")), Not(HasSubstr("NaN")))) << file.path();
    }
}

}  // namespace
}  // namespace spillway::test
