// What the recorder learns from a program's calls of the driver.

#include <bit>

#include "engine/recorder/allocations.hpp"
#include "engine/recorder/cubins.hpp"
#include "engine/recorder/launch_state.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

class TrackedAllocations : public testing::Test {
protected:
    using Span = std::pair<std::uint64_t, std::uint64_t>;

    void allocate(CUdeviceptr address, std::size_t bytes) {
        const cuMemAlloc_v2_params call{&address, bytes};
        allocations.note(CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, &call);
    }

    void map(CUdeviceptr address, std::size_t bytes) {
        const cuMemMap_params call{address, bytes};
        allocations.note(CUPTI_DRIVER_TRACE_CBID_cuMemMap, &call);
    }

    [[nodiscard]] std::vector<Span> spans() const {
        std::vector<Span> found;
        for (const CapturedMemory& each : allocations.memory().allocations)
            found.emplace_back(each.address, each.bytes);
        return found;
    }

    recorder::Allocations allocations;
};

TEST_F(TrackedAllocations, FollowAllocatingAndFreeing) {
    allocate(0x1000, 100);
    allocate(0x1200, 0x200);
    allocate(0x1400, 8);
    allocate(0x2000, 0);
    const cuMemFree_v2_params freed{0x1000};
    allocations.note(CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2, &freed);
    EXPECT_THAT(spans(), ElementsAre(Span{0x1200, 0x200}, Span{0x1400, 8}));
}

TEST_F(TrackedAllocations, OneThatWentWithItsContextGivesWayToTheNext) {
    allocate(0x1000, 0x1000);
    allocate(0x2000, 0x100);
    allocate(0x1800, 0x900);
    EXPECT_THAT(spans(), ElementsAre(Span{0x1800, 0x900}));
}

TEST_F(TrackedAllocations, NeighbouringMappingsAreOneUntilAPartIsUnmapped) {
    for (const CUdeviceptr address : {0x1000, 0x2000, 0x3000}) map(address, 0x1000);
    allocate(0x4000, 16);
    EXPECT_THAT(spans(), ElementsAre(Span{0x1000, 0x3000}, Span{0x4000, 16}));
    const cuMemUnmap_params unmapped{0x2000, 0x1000};
    allocations.note(CUPTI_DRIVER_TRACE_CBID_cuMemUnmap, &unmapped);
    EXPECT_THAT(spans(), ElementsAre(Span{0x1000, 0x1000}, Span{0x3000, 0x1000}, Span{0x4000, 16}));
}

TEST_F(TrackedAllocations, PinnedAndPitchedMemoryHaveTheirKindAndSize) {
    auto* host = std::bit_cast<void*>(std::uint64_t{0x9000});
    const cuMemHostAlloc_params pinned{&host, 64};
    allocations.note(CUPTI_DRIVER_TRACE_CBID_cuMemHostAlloc, &pinned);
    CUdeviceptr address = 0x1000;
    std::size_t pitch = 512;
    const cuMemAllocPitch_v2_params pitched{&address, &pitch, 100, 3};
    allocations.note(CUPTI_DRIVER_TRACE_CBID_cuMemAllocPitch_v2, &pitched);
    EXPECT_THAT(spans(), ElementsAre(Span{0x1000, 1536}, Span{0x9000, 64}));
    EXPECT_EQ(allocations.memory().allocations.back().kind, MemoryKind::host);
}

TEST(TrackedCubins, TwoThatDefineAKernelAreNeverGuessedBetween) {
    const std::array cubins{build_of("__global__ void k(int* p) { *p = 1; }").cubin,
                            build_of("__global__ void k(int* p) { *p = 2; }").cubin};
    recorder::Cubins tracked;
    for (std::uint32_t id = 0; id < 3; ++id) tracked.add({id, cubins.at(id % 2).size(), cubins.at(id % 2).data()});
    auto* const function = std::bit_cast<CUfunction>(std::uint64_t{8});
    auto* const module = std::bit_cast<CUmodule>(std::uint64_t{16});
    EXPECT_EQ(tracked.candidates(function, module, "_Z1kPi").size(), 2U);
    EXPECT_THAT(tracked.candidates(function, module, "other"), IsEmpty());

    CUfunction got = function;
    const cuKernelGetFunction_params call{&got};
    tracked.note(CUPTI_DRIVER_TRACE_CBID_cuKernelGetFunction, "cuKernelGetFunction", &call, {1});
    EXPECT_THAT(tracked.candidates(function, module, "_Z1kPi"), ElementsAre(testing::Pointee(cubins[1])));
}

TEST(TrackedCacheConfigs, AFunctionsGoesBeforeItsKernels) {
    auto* const function = std::bit_cast<CUfunction>(std::uint64_t{8});
    auto* const kernel = std::bit_cast<CUfunction>(std::uint64_t{16});
    recorder::CacheConfigs configs;
    EXPECT_EQ(configs.of(function, kernel), none);
    const cuKernelSetCacheConfig_params of_kernel{reinterpret_cast<CUkernel>(kernel), CU_FUNC_CACHE_PREFER_L1};
    configs.note(CUPTI_DRIVER_TRACE_CBID_cuKernelSetCacheConfig, &of_kernel);
    EXPECT_EQ(configs.of(function, kernel), CU_FUNC_CACHE_PREFER_L1);
    const cuFuncSetCacheConfig_params of_function{function, CU_FUNC_CACHE_PREFER_SHARED};
    configs.note(CUPTI_DRIVER_TRACE_CBID_cuFuncSetCacheConfig, &of_function);
    EXPECT_EQ(configs.of(function, kernel), CU_FUNC_CACHE_PREFER_SHARED);
}

}  // namespace
}  // namespace spillway::test
