#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

TEST_F(Cli, ControlBitsAndLoopsComeWithTheSass) {
    ASSERT_EQ(spillway({"inspect", sgemm, "--cap", "80", "--sass", "--control"}), 0) << errors;
    EXPECT_THAT(output, AllOf(testing::StartsWith("//          stall yield write read wait"),
                              HasSubstr("// Loop at line 9: "), HasSubstr("spill loads")));
    ASSERT_EQ(spillway({"inspect", sgemm, "--cap", "80", "--sass", "--control", "--json"}), 0);
    const json kernel = json::parse(output)["kernels"][0];
    expect_keys(kernel["control"][1], {{"address", 16}});
    expect_keys(kernel["loops"][0], {{"line", 9}, {"depth", 1}});
    EXPECT_GE(kernel["loops"][0]["pipes"]["FMA"], 512);
    EXPECT_EQ(spillway({"inspect", sgemm, "--control"}), 2);
}

TEST_F(Cli, AComparisonOfTimesNeedsAGpuAndAKnownRival) {
    EXPECT_EQ(spillway({"profile", sgemm, "--cap", "80", "--against", "none", "--json"}), 3);
    expect_keys(json::parse(output), {{"time_ms", nullptr}, {"stalls", nullptr}, {"difference", nullptr}});
    EXPECT_EQ(spillway({"profile", sgemm, "--against", "tiled"}), 2);
    EXPECT_THAT(errors, HasSubstr("tiled"));
}

}  // namespace
}  // namespace spillway::test
