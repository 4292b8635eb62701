#include "engine/optimize/optimize.hpp"

#include "engine/optimize/patch.hpp"
#include "engine/report/optimization_report.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {
namespace {

using OptimizedPrograms = GpuTest;

TEST_F(OptimizedPrograms, TheSampleIsFasterAndStillRightForOtherArguments) {
    const Scratch scratch;
    const std::string text = must(read_file(sample_path("filter-patch")));
    const fs::path folder = scratch.write("main.cu", text).parent_path();
    const std::string build = fmt("{} -arch=native main.cu -o app", pool().toolchain().nvcc.string());
    Launcher launcher;
    const Optimization found =
        must(optimize_program(pool(), launcher, {{"./app"}, folder, build}, {gpu(), Seconds(8)}, {}));
    const KernelOptimization& kernel = found.kernels.at(0);
    ASSERT_TRUE(kernel.in_program && !kernel.edits.empty()) << optimization_text(found);
    EXPECT_EQ(scratch.read("main.cu"), text);
    EXPECT_FALSE(is_present(scratch / "app"));

    must(apply_changes(found.files));
    const Finished others =
        must(run({{"sh", "-c", build + " && ./app && ./app 1000003 5 && ./app 7 16"}, folder}, Seconds(120)));
    EXPECT_EQ(others.output, "PASS\nPASS\nPASS\n") << found.patch;
}

}  // namespace
}  // namespace spillway::test
