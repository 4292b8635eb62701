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

}  // namespace
}  // namespace spillway::test
