#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

using OptimizeUsage = Cli;

TEST_F(OptimizeUsage, MistakesAreNamedBeforeAnythingRuns) {
    scratch.write("k.cu", mode_kernel);
    scratch.write("CMakeCache.txt", "");
    for (const auto& [arguments, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
             {{"optimize"}, "Name either a source file"},
             {{"optimize", "k.cu", "--", "./app"}, "Name either a source file"},
             {{"optimize", "k.cu", "--run", "--budget=soon"}, "is not a time"},
             {{"optimize", "k.cu", "--run", "--patch=k.cu"}, "is not a patch"},
             {{"optimize", "--build=touch built", "--", "./app", "--json"}, "Pass --in-place"}}) {
        EXPECT_EQ(spillway(arguments), 2) << cause;
        EXPECT_THAT(errors, HasSubstr(cause));
    }
    EXPECT_EQ(spillway({"optimize", "--in-place", "--build=touch built", "--", "./app"}), 3);
    EXPECT_FALSE(is_present(scratch / "built"));
}

}  // namespace
}  // namespace spillway::test
