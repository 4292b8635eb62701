#include "engine/experiment/npy.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

using namespace std::string_literals;

Field field_of(const Planning& planning, const std::string& key) {
    const auto found = std::ranges::find(planning.fields, key, &Field::key);
    if (found == planning.fields.end()) throw std::runtime_error("There is no field " + key);
    return *found;
}

TEST(Plan, TypesComeFromTheCompilerThroughTypedefsAndMacros) {
    const std::string source = R"(
#include <cuda_fp16.h>
typedef unsigned short index_t;
struct Base { char tag; };
struct Pair : Base { double weight; const float4* data; };
#define KERNEL(name) extern "C" __global__ void name
KERNEL(k)(index_t i, Pair pair, __half2 h, float (*rows)[3]) { rows[i][0] = pair.data->x; })";
    for (const Compiler compiler : {Compiler::nvrtc, Compiler::nvcc}) {
        const LaunchPlan plan = must(
            planning_of(
                job_of(source,
                       "[args]\ni = 258\nh = [1, 2]\nrows.count = 5\npair = { tag = 7, weight = 2, data.count = 9 }",
                       {.compiler = compiler}))
                .plan);
        EXPECT_THAT(
            plan.call.arguments,
            ElementsAre(Argument{"\2\1"}, Argument{"\7\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x40\0\0\0\0\0\0\0\0"s, {{16, 0}}},
                        Argument{"\0\x3C\0\x40"s}, Argument{std::string(8, '\0'), {{0, 1}}}));
        EXPECT_EQ(plan.workload.buffers.at(0).bytes(), 9U * 16);
        EXPECT_THAT(plan.workload.buffers.at(1).runs, ElementsAre(spillway::Run{0, Scalar::f32, 3}));
    }
}

TEST(Plan, EveryErrorStandsBesideItsField) {
    const Planning planning = planning_of(job_of(
        "__global__ void k(unsigned char c, float* data, float** table, cudaTextureObject_t texture) {}",
        "[launch]\ngrid = '1 / 2'\n[args]\nc = 300\ndata = { cuont = 4, fill = 'random' }\n[work]\nflops = 'q'"));
    EXPECT_THAT(field_of(planning, "launch.grid").error, HasSubstr("ceil_div"));
    EXPECT_THAT(field_of(planning, "args.c").error, HasSubstr("300 does not fit in the type uint8"));
    EXPECT_THAT(field_of(planning, "args.data.cuont").error, HasSubstr("Did you mean 'args.data.count'?"));
    EXPECT_THAT(field_of(planning, "args.data.fill").error, HasSubstr("uniform"));
    EXPECT_THAT(field_of(planning, "args.table.count").error, HasSubstr("an array of pointers"));
    EXPECT_THAT(field_of(planning, "args.texture.dims").error, HasSubstr("a texture object"));
    EXPECT_THAT(error_of(planning.plan), HasSubstr("test.spillway.toml:7: work.flops: 'q' is not defined"));
}

TEST(Plan, ParametersAreCheckedAgainstTheCompiledLayout) {
    const Planning planning = planning_of(
        job_of("struct S { int a;\n#ifdef __CUDACC_DEBUG__\nint b;\n#endif\n};\n__global__ void k(S s) {}"));
    EXPECT_THAT(error_of(planning.plan), HasSubstr("do not match the compiled kernel's"));
}

TEST(Plan, ExpressionsSeeDefinesConstantsAndTheBlock) {
    const std::string source =
        "#ifndef TILE\n#define TILE 4\n#endif\nconstexpr int twice = 2 * TILE;\n__global__ void k() {}";
    const std::string experiment =
        "[values]\nper_block = 'block_x * twice'\n[launch]\nblock = 'TILE * 8'\ngrid = '4096 / per_block'";
    EXPECT_EQ(must(planning_of(job_of(source, experiment)).plan).call.config.grid.x, 16U);
    EXPECT_EQ(must(planning_of(job_of(source, experiment, {.defines = {{"TILE", "8"}}})).plan).call.config.grid.x, 4U);
}

TEST(Plan, ABufferTakesItsContentsAndLengthFromAFile) {
    const Scratch scratch;
    scratch.write("in.npy", to_npy({Scalar::u8, "\1\2\3"}));
    scratch.write("a.spillway.toml", "args.in.file = 'in.npy'");
    const LaunchPlan plan =
        must(planning_of(job_of_file(scratch.write("a.cu", "__global__ void k(const short* in) {}"))).plan);
    EXPECT_EQ(plan.workload.buffers.at(0).count, 3U);
    EXPECT_EQ(plan.workload.buffers[0].fill.bytes, "\1\0\2\0\3\0"s);
}

TEST(Plan, NoFlopsIsNoRate) {
    EXPECT_EQ(must(planning_of(job_of("__global__ void k() {}", "[work]\nflops = 0\nitems = 5")).plan).work,
              (Work{.items = 5}));
}

constexpr const char* scale =
    "__global__ void k(const float* in, float* out, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) "
    "out[i] = in[i]; }";

TEST(Guess, IsMarkedAndFollowsWhatIsGiven) {
    const Planning planning = planning_of(job_of(scale, "launch.block = 100\nargs.n = 1001"));
    EXPECT_THAT(guesses_in(planning.fields),
                ElementsAre("launch.grid = ceil_div(n, block_x)", "args.in.count = n", "args.in.fill = uniform",
                            "args.out.count = n", "args.out.fill = zeros"));
    EXPECT_EQ(must(planning.plan).call.config.grid.x, 11U);
}

TEST(Guess, StaysInsideFreeMemory) {
    EXPECT_EQ(field_of(planning_of(job_of(scale)), "args.n").text, "16777216");
    const Planning many = planning_of(
        job_of("__global__ void k(float* p, int n1, int n2, int n3, int n4, int n5, int n6, int n7, int n8) {}"));
    EXPECT_EQ(must(many.plan).workload.buffers.at(0).count, 1U << 24U);
    EXPECT_EQ(field_of(planning_of(job_of(scale), 64U << 20U), "args.n").text, "2097152");
}

TEST(Guess, ObeysLaunchBounds) {
    EXPECT_EQ(planning_of(job_of(replace_all(scale, "void k", "void __launch_bounds__(96) k"))).config->block,
              Dim3{96});
}

TEST(Guess, LaunchesOrdinaryKernelsAsTheirAuthorsWould) {
    const std::map<std::string, LaunchConfig> wanted{{"convolution", {.grid = {40, 90}, .block = {32, 8}}},
                                                     {"histogram", {.grid = {240}, .block = {512}}},
                                                     {"layernorm", {.grid = {512}, .block = {256}}},
                                                     {"matmul", {.grid = {50, 38}, .block = {16, 16}}},
                                                     {"nbody", {.grid = {16}, .block = {128}}},
                                                     {"reduction", {.grid = {5860}, .block = {256}}},
                                                     {"saxpy", {.grid = {65536}, .block = {256}}},
                                                     {"scan", {.grid = {65536}, .block = {256}, .shared_bytes = 2048}},
                                                     {"softmax", {.grid = {4096}, .block = {128}}},
                                                     {"stencil", {.grid = {256, 256}, .block = {16, 16}}},
                                                     {"tensor_product", {.grid = {128, 32}, .block = {32, 4}}},
                                                     {"transpose", {.grid = {47, 32}, .block = {32, 8}}}};
    for (const auto& [name, config] : wanted) {
        const Planning planning = planning_of(job_of_file(test_file("kernels/" + name + ".cu")));
        EXPECT_TRUE(must(planning.plan).call.config == config)
            << name << ": " << join(guesses_in(planning.fields), "; ");
    }
}

TEST(Guess, MakesTheBlockSmallEnoughForTheRegisters) {
    const Job job = job_of(
        "__global__ void k(float* p) { float a[160]; p += threadIdx.x + threadIdx.y * threadIdx.z;\n"
        "#pragma unroll\nfor (int i = 0; i < 160; ++i) a[i] = p[i * 512];\n__syncthreads();\n"
        "#pragma unroll\nfor (int i = 0; i < 160; ++i) p[i * 512] = a[159 - i]; }");
    EXPECT_EQ(planning_of(job).config->block, (Dim3{8, 8, 4}));
}

TEST(Guess, FindsTheSgemmsTiles) {
    const LaunchConfig config = must(planning_of(job_of(job_of_file(sgemm_path()).source.text)).plan).call.config;
    EXPECT_EQ(config, (LaunchConfig{.grid = {16, 16}, .block = {256}}));
}

}  // namespace
}  // namespace spillway::test
