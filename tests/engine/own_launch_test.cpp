// Launches without a capture: read from the file's <<<...>>>, and with parameters that the experiment describes.

#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

Job job_launched_by(const std::string& host_code, const std::string& experiment = {}) {
    return job_of(R"(#define TILE 16
__global__ void k(float* out, int width, int height) {
    extern __shared__ float tile[];
    out[blockIdx.y * width + blockIdx.x * blockDim.x + threadIdx.x] = tile[threadIdx.y % height];
}
#ifndef __CUDACC_RTC__
void other() { int threads = 7; }
void run(float* data, int w, int h) {)" +
                      host_code + "}\n#endif\n",
                  experiment);
}

std::vector<std::string> guesses_for(const std::string& host_code) {
    return guesses_in(planning_of(job_launched_by(host_code)).fields);
}

TEST(OwnLaunch, GivesTheBlockTheGridAndTheSharedMemoryInTheKernelsTerms) {
    EXPECT_THAT(guesses_for("dim3 block(TILE, 4), grid((w + block.x - 1) / block.x, iDivUp(h, block.y));"
                            "k<<<grid, block, block.x * block.y * sizeof(double)>>>(data, w, h);"),
                testing::IsSupersetOf({"launch.block = TILE, 4", "launch.shared = block_x * block_y * 8",
                                       "launch.grid = (width + block_x - 1) / block_x, ceil_div(height, block_y)"}));
    EXPECT_THAT(guesses_for("const int n = 1 << 10, threads = 96; for (int i = 0; i < 3; ++i) {"
                            "k<<<dim3((int)ceil((float)n / threads), 5), threads>>>(data, n, 5); }"),
                testing::IsSupersetOf({"launch.block = 96", "args.width = 1024", "args.height = 5",
                                       "launch.grid = ceil(1.0 * width / block_x), 5"}));
    EXPECT_THAT(guesses_for("dim3 grid; grid.x = w / 48; k<<<grid, 48>>>(data, w, h);"),
                Contains("launch.grid = width / 48"));
}

TEST(OwnLaunch, IsNotTakenWhereItIsNotSimple) {
    for (const char* code : {"for (int threads = 96; threads < 999; threads *= 2) k<<<1, threads>>>(data, w, h);",
                             "int threads = 96; if (w > 9) threads = 64; k<<<1, threads>>>(data, w, h);",
                             "int threads = 96; pick(&threads); k<<<1, threads>>>(data, w, h);",
                             "k<<<1, threads>>>(data, w, h);", "k<<<1, 96"})
        EXPECT_THAT(guesses_for(code), Contains("launch.block = 16, 16")) << code;
}

TEST(OwnLaunch, KeepsItsGridOnlyForItsBlockUnlessThatFollows) {
    const auto grid_for = [](const std::string& code) {
        return must(planning_of(job_launched_by(code, "launch.block = 32\nargs = { width = 640, height = 1 }")).plan)
            .call.config.grid.x;
    };
    EXPECT_EQ(grid_for("k<<<w / 128, 128>>>(data, w, h);"), 20U);
    EXPECT_EQ(grid_for("int b = 128; k<<<2 * w / b, b>>>(data, w, h);"), 40U);
}

TEST(DescribedParameters, AreRefusedUntilDescribedAndThenBecomeBuffers) {
    const std::string tile = must(read_file(case_file("tensor-map/tile.cu")));
    EXPECT_THAT(error_of(planning_of(job_of(tile)).plan), HasSubstr("This is a tensor map. Capture a launch"));
    EXPECT_THAT(error_of(planning_of(job_of(tile, "args.map = { dims = [64, 64], box = [3, 8] }")).plan),
                HasSubstr("multiple of 16 bytes"));
    const Buffer map =
        must(planning_of(job_of(tile, "args.map = { dims = [64, 32], box = [32, 8] }")).plan).workload.buffers[0];
    EXPECT_EQ(map.bytes(), 64U * 32 * 4);
    EXPECT_EQ(map.access.tensor_map, (TensorMap{{64, 32}, {32, 8}}));

    const std::string kernel =
        "__global__ void k(unsigned long long t, double** rows) { **rows = tex1Dfetch<float4>(t, 0).x; }";
    EXPECT_THAT(error_of(planning_of(job_of(kernel)).plan), HasSubstr("This is an array of pointers"));
    EXPECT_THAT(error_of(planning_of(job_of(kernel, "args.rows = { count = 3, each = 5 }")).plan),
                HasSubstr("kind = \"texture\""));
    const auto buffers = must(planning_of(job_of(kernel,
                                                 "args.rows = { count = 3, each = 5 }\n"
                                                 "args.t = { kind = 'texture', count = 10, channels = 4 }"))
                                  .plan)
                             .workload.buffers;
    EXPECT_EQ(buffers.at(0).access.texture.value().shape.bytes(), 160U);
    EXPECT_EQ(buffers.at(1).bytes(), 120U);
}

}  // namespace
}  // namespace spillway::test
