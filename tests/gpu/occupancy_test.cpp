#include <ranges>

#include "engine/base/parallel.hpp"
#include "engine/launch/driver.hpp"
#include "engine/launch/session.hpp"
#include "engine/system/library.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {
namespace {

using DriverOccupancy = GpuTest;

/// Takes as many registers as it is allowed.
constexpr const char* hungry = R"(extern "C" __global__ void k(volatile float* p) {
    __shared__ volatile char s[STATIC];
    s[threadIdx.x % STATIC] = 1;
    float v[VALUES];
    _Pragma("unroll") for (int i = 0; i < VALUES; ++i) v[i] = p[i];
    asm volatile("bar.sync %0;" ::"n"(BARRIER));
    _Pragma("unroll") for (int i = 0; i < VALUES; ++i) p[i] = v[i];
})";

TEST_F(DriverOccupancy, EqualsTheCalculatorsInThousandsOfCombinations) {
    std::vector<Build> builds(48);
    parallel_for(builds.size(), [&](std::size_t i) {
        const auto number = [](std::size_t value) { return std::to_string(value); };
        builds[i] = build_of(hungry, {.arch = {gpu().capability},
                                      .defines = {{"VALUES", number(1 + (i * i / 9))},
                                                  {"STATIC", number(1 + (i % 4 * 3001))},
                                                  {"BARRIER", number(i % 3 == 0 ? 15 - (i / 3) : 0)}}});
    });
    must(open_gpu(gpu().index));
    int combinations = 0;
    std::set<int> registers;
    std::set<Limiter> limiters;
    for (const Build& build : builds) {
        const Module module = must(Module::load(build.cubin));
        CUfunction function = must(module.function("k"));
        const Resources& used = build.kernels.at(0).resources;
        const int most = gpu().max_shared_bytes - used.shared_bytes;
        must(check(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most),
                   "Opting in"));
        registers.insert(used.registers);
        for (const unsigned threads : {1, 32, 33, 64, 96, 100, 128, 160, 192, 256, 288, 384, 512, 640, 768, 1000, 1024})
            for (const int dynamic :
                 {0, 1, 1000, 6272, 6273, 12345, 28160, 28161, most / 3, most / 2, most - 1, most}) {
                int blocks = -1;
                must(check(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function,
                                                                                static_cast<int>(threads), dynamic),
                           "Asking"));
                const Occupancy ours =
                    occupancy_of(build.options.arch, used, {.block = {threads}, .shared_bytes = dynamic}).value();
                ASSERT_EQ(ours.blocks_per_sm, blocks)
                    << used.registers << " registers, " << threads << " threads, " << used.shared_bytes << " + "
                    << dynamic << " B, " << *used.barriers << " barriers";
                limiters.insert(ours.limiters.begin(), ours.limiters.end());
                ++combinations;
            }
    }
    // Later tests would take this process for another user of the GPU.
    decltype(&cuDevicePrimaryCtxRelease) release = nullptr;
    must(must(Library::open("libcuda.so.1")).bind(release, SPILLWAY_SYMBOL(cuDevicePrimaryCtxRelease)));
    must(check(release(gpu().index), "Closing the GPU"));
    EXPECT_GT(*registers.rbegin(), 200);
    EXPECT_GE(limiters.size(), 4U);
    std::printf("%d combinations, with %zu register counts from %d to %d\n", combinations, registers.size(),
                *registers.begin(), *registers.rbegin());
}

TEST_F(DriverOccupancy, FallsStepByStepWithUnusedSharedMemory) {
    Job job = job_of_file(sample_path("dynamic-shared"));
    const Results results = sweep(job, {.caps = std::vector<Cap>{std::nullopt},
                                        .programs = {variant_axis({"static", "dynamic"})},
                                        .padding = PaddingSweep::on});
    for (const Point& point : results.points) {
        EXPECT_EQ(point.status, Status::ok) << point.cause;
        EXPECT_EQ(point.driver_blocks_per_sm, point.occupancy->blocks_per_sm);
    }
    EXPECT_EQ(results.points.back().driver_blocks_per_sm, 1);
    EXPECT_GT(results.points.back().times->median_ms, 2 * results.points.front().times->median_ms);
}

TEST_F(DriverOccupancy, ABlockThatTheKernelWasNotWrittenForIsNotTakenForTheBaseline) {
    Job job = job_of_file(sample_path("row-in-registers"));
    const Results results = sweep(job, {.caps = std::vector<Cap>{std::nullopt}, .blocks = {{128}, {256}}});
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::mismatch, Status::ok));
}

}  // namespace
}  // namespace spillway::test
