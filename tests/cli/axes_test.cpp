#include "engine/results/results_file.hpp"
#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

using AxesFlags = Cli;

TEST_F(AxesFlags, UsageLevelsChangeTheCodeAndComeBackFromTheResultsFile) {
    ASSERT_EQ(spillway({"sweep", sgemm, "--no-launch", "--caps=none", "--usage-levels=0,10", "--out=r.json"}), 0)
        << errors;
    EXPECT_THAT(output, AllOf(HasSubstr("usage_levels=0 "), HasSubstr("usage_levels=10 ")));
    const Results results = must(read_results(scratch / "r.json"));
    EXPECT_FALSE(results.points.at(0).code_hash == results.points.at(1).code_hash);
    EXPECT_THAT(must(job_of(results, results.points[1])).options.flags,
                ElementsAre("-Xptxas=--register-usage-level=10"));

    scratch.write("k.cu", "__global__ void k() {}");
    scratch.write("k.spillway.toml", "sweep.usage_levels = [5, 11]");
    EXPECT_EQ(spillway({"sweep", "k.cu", "--no-launch"}), 2);
    EXPECT_THAT(errors, HasSubstr("'11' is not a register usage level"));
}

}  // namespace
}  // namespace spillway::test
