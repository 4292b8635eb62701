#include <QAbstractButton>
#include <QLineEdit>
#include <QStatusBar>
#include <QTableView>

#include "engine/system/process.hpp"
#include "tests/gpu/gpu_test.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

using NewUser = WindowTest;

/// A program with two kernels, of which the sample's SGEMM takes the most time.
constexpr const char* host_code = R"(
__global__ void fill(float* p) { p[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x * 0.01f; }

int main() {
  const int n = 4096;
  float* m[3];
  for (float*& p : m) {
    cudaMalloc(&p, n * n * sizeof(float));
    fill<<<n * n / 256, 256>>>(p);
  }
  sgemm<<<dim3(n / BN, n / BM), 256>>>(n, m[0], m[1], m[2]);
  return cudaDeviceSynchronize();
}
)";

TEST_F(NewUser, GoesFromTheStartPageToAVerdictOnAProgramsHottestKernelInFourClicks) {
    SKIP_WITHOUT_GPU();
    const fs::path file = scratch.write("matmul.cu", must(read_file(sgemm_path())) + host_code);
    const Finished built = must(
        run({{pool().toolchain().nvcc, "-arch=native", "-lineinfo", file, "-o", scratch / "matmul"}}, Seconds(120)));
    ASSERT_EQ(built.status, 0) << built.output;
    start();
    window->begin();

    QTest::mouseClick(&find<QAbstractButton>("start: Capture a program"), Qt::LeftButton);
    QTest::keyClicks(&find<QLineEdit>("capture command"), gui::qs((scratch / "matmul").native()));
    QTest::mouseClick(&find<QAbstractButton>("run program"), Qt::LeftButton);
    wait_until([this] {
        return find<QWidget>("program list").isVisible() &&
               find<QTableView>("program's kernels").model()->rowCount() == 2;
    });
    click_row("program's kernels", 0);
    wait_until([this] { return bench().live.shown().kernel != nullptr; });
    wait_for_build();
    auto* sweep = find<QWidget>("chart").findChild<QAbstractButton*>("Sweep");
    ASSERT_TRUE(sweep->isVisible());
    QTest::mouseClick(sweep, Qt::LeftButton);
    wait_until([this] { return bench().store.results() && !bench().jobs.is_busy(); });

    EXPECT_EQ(bench().store.results()->kernel, "sgemm");
    EXPECT_THAT(label("summary"), AllOf(testing::AnyOf(HasSubstr("Fastest"), HasSubstr("Leave it")),
                                        HasSubstr("gives the captured output")));
    EXPECT_EQ(bench().attempts.all().size(), 1U);
    window->resize(1440, 860);
    window->statusBar()->clearMessage();
    screenshot("first-verdict");

    gui::replace_text(*editor().document(),
                      replace_all(source(), "void sgemm", "void __launch_bounds__(256, 3) sgemm"));
    wait_for_build();
    trigger("Measure this build");
    wait_until([this] { return bench().attempts.all().size() == 2; });
    EXPECT_THAT(label("attempts note"), testing::StartsWith("Attempt 1 is the fastest"));
    trigger("Profile this build");
    wait_until([this] { return bench().profiler.shown_profile() && bench().profiler.is_current(); });
    EXPECT_THAT(label("lines note"), testing::AnyOf(HasSubstr("Spills take"), HasSubstr("There is no time by line")));
    trigger("Show Instructions");
    screenshot("first-profile");
}

}  // namespace
}  // namespace spillway::test
