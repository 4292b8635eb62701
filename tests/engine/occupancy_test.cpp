#include "engine/device/occupancy_steps.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

TEST(Occupancy, NamesWhatLimitsIt) {
    EXPECT_EQ(occupancy_of(90, {256, 102, 8192}), (Occupancy{2, 16, 0.25, {Limiter::registers}}));
    EXPECT_EQ(occupancy_of(90, {256, 16, 100 * 1024}), (Occupancy{2, 16, 0.25, {Limiter::shared}}));
    EXPECT_EQ(occupancy_of(90, {32, 16, 0}), (Occupancy{32, 32, 0.5, {Limiter::blocks}}));
    EXPECT_EQ(occupancy_of(90, {32, 16, 0, 16}), (Occupancy{4, 4, 0.0625, {Limiter::barriers}}));
    EXPECT_EQ(occupancy_of(86, {1024, 16, 0}), (Occupancy{1, 32, 32.0 / 48, {Limiter::warps}}));
    EXPECT_EQ(occupancy_of(90, {1024, 102, 0}), (Occupancy{0, 0, 0, {Limiter::registers}}));
}

TEST(Occupancy, IsUnknownForAnUnknownArchitecture) {
    EXPECT_EQ(occupancy_of(990, {256, 32, 0}), std::nullopt);
}

TEST(Occupancy, ThreadLimitsAgreeWithTheCompilers) {
    // ptxas warns when __launch_bounds__ asks for more threads than a multiprocessor has.
    for (const int capability : must(pool().versions()).capabilities) {
        const int blocks = occupancy_of(capability, {256, 16, 0}).value().blocks_per_sm;
        const auto warnings = [&](int asked) {
            return build_of(fmt("__global__ void __launch_bounds__(256, {}) k(int* p) {{ *p = 1; }}", asked),
                            {.arch = {capability}})
                .diagnostics.size();
        };
        EXPECT_EQ(warnings(blocks), 0U) << capability;
        EXPECT_EQ(warnings(blocks + 1), 1U) << capability;
    }
}

TEST(Occupancy, TheFirstGpusGiveTheThreadsFigures) {
    EXPECT_EQ(occupancy_of(11, {256, 11, 3120}), (Occupancy{2, 16, 16.0 / 24, {Limiter::registers}}));
    EXPECT_EQ(occupancy_of(11, {256, 10, 3120}), (Occupancy{3, 24, 1, {Limiter::registers, Limiter::warps}}));
    EXPECT_EQ(occupancy_of(13, {256, 40, 8220}), (Occupancy{1, 8, 0.25, {Limiter::registers, Limiter::shared}}));
    EXPECT_EQ(occupancy_of(10, {96, 16, 0})->blocks_per_sm, 4);  // three warps are charged as four
    EXPECT_EQ(occupancy_of(12, {32, 1, 2049})->blocks_per_sm, 6);
    EXPECT_EQ(occupancy_of(13, {1024, 1, 0})->blocks_per_sm, 0);
}

TEST(Occupancy, TheNextStepIsInWords) {
    EXPECT_THAT(advice_on(90, {256, 82, 0}),
                ElementsAre("2 registers fewer gives 37.5%.", "A block of 320 threads gives 31.3%.",
                            "Up to 128 registers cost no occupancy."));
    EXPECT_EQ(advice_on(11, {256, 11, 3120}).at(0), "1 register fewer gives 100%.");
    EXPECT_EQ(advice_on(13, {256, 8, 8220}).at(0), "28 B less shared memory gives 50%.");
    EXPECT_EQ(advice_on(13, {256, 40, 8220}).at(0), "8 registers fewer and 28 B less shared memory give 50%.");
    EXPECT_THAT(advice_on(90, {256, 32, 0}), ElementsAre("1 register more gives 75%."));
}

TEST(Occupancy, EveryArchitectureHasItsCurvesAndItsSteps) {
    for (const int capability : must(pool().versions()).capabilities)
        EXPECT_THAT(known_capabilities(), Contains(capability));
    for (const int capability : known_capabilities()) {
        SCOPED_TRACE(capability);
        const BlockDemand demand{128, 10, 100};
        const OccupancyCurves curves = occupancy_curves(capability, demand);
        const auto blocks = [](const Step& step) { return step.occupancy.blocks_per_sm; };
        EXPECT_TRUE(std::ranges::is_sorted(curves.registers, std::greater(), blocks));
        EXPECT_TRUE(std::ranges::is_sorted(curves.shared, std::greater(), blocks));
        const int fewest = blocks(curves.shared.back());  // a block can have only half of some multiprocessors
        EXPECT_EQ(fewest, capability == 52 || capability == 61 ? 2 : 1);
        EXPECT_EQ(curves.threads.at(3).occupancy, occupancy_of(capability, demand));
        const auto paddings = paddings_for(capability, demand, 4);
        if (fewest > 1) continue;
        ASSERT_EQ(paddings.size(), 4U);
        EXPECT_EQ(occupancy_of(capability, {128, 10, 100 + paddings.back()})->blocks_per_sm, 1);
        EXPECT_EQ(occupancy_of(capability, {128, 10, 99 + paddings.back()})->blocks_per_sm, 2);
    }
}

}  // namespace
}  // namespace spillway::test
