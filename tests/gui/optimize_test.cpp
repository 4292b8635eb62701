#include <QAbstractButton>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>
#include <QTreeWidget>

#include "gui/charts/candidates_chart.hpp"
#include "gui/common/theme.hpp"
#include "gui/report/html_report.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

using OptimizeButton = WindowTest;

/// The test double takes longer for larger code, so it pays not to unroll.
constexpr const char* unrolled_twice = R"(__global__ void k(int mode, float* out) {
    #pragma unroll
    for (int i = 0; i < 40; ++i) out[i * threadIdx.x] += mode;
    #pragma unroll
    for (int i = 0; i < 40; ++i) out[i * blockIdx.x] *= mode;  // <b>
}
)";

TEST_F(OptimizeButton, LeadsToAPatchWhoseTickedEditsAreAppliedAsOneStep) {
    start({.launch_worker = fake_worker()});
    open_text(unrolled_twice,
              "[launch]\nblock = 32\ngrid = 1\n[args]\nmode = 50\nout = { count = 8000, fill = 'zeros' "
              "}\n[compile]\ncompiler = 'nvrtc'\n");
    trigger("Optimize");
    screenshot("optimize-dialog", &find<QWidget>("optimize dialog"));
    find<QLineEdit>("optimize budget").setText("1h");  // so that a busy machine tries the same candidates
    QTest::mouseClick(&find<QAbstractButton>("start optimizing"), Qt::LeftButton);
    wait_until([this] { return !bench().optimizer.is_running(); });
    wait_for_widgets();
    ASSERT_THAT(label("optimize headline"), HasSubstr("× faster")) << label("optimize details");
    EXPECT_GT(gui::candidates_chart(bench().optimizer.candidates()).panels.at(0).marks.size(), 3U);
    EXPECT_THAT(gui::html_report(*bench().optimizer.result()), AllOf(HasSubstr("× faster"), HasSubstr("// &lt;b&gt;")));
    screenshot("optimize-chart");

    QTest::mouseClick(&find<QAbstractButton>("review patch"), Qt::LeftButton);
    wait_for_widgets();
    const auto& edits = find<QTreeWidget>("patch edits");
    ASSERT_GE(edits.topLevelItemCount(), 1);
    EXPECT_THAT(find<QPlainTextEdit>("patch").toPlainText().toStdString(), HasSubstr("+    #pragma unroll "));
    gui::apply_theme(gui::Theme::dark);
    wait_for_widgets();
    screenshot("optimize-review");
    gui::apply_theme(gui::Theme::light);
    const std::string whole = must(bench().optimizer.patch());
    edits.topLevelItem(0)->setCheckState(0, Qt::Unchecked);
    wait_for_widgets();
    EXPECT_LT(must(bench().optimizer.patch()).size(), whole.size());
    EXPECT_THAT(label("review note"), HasSubstr("This selection of its edits was not"));
    edits.topLevelItem(0)->setCheckState(0, Qt::Checked);

    QTest::mouseClick(&find<QAbstractButton>("apply patch"), Qt::LeftButton);
    EXPECT_NE(source(), unrolled_twice);
    EXPECT_THAT(error_of(bench().optimizer.apply()), HasSubstr("no longer the text that was measured"));
    bench().document.source_text().undo();
    EXPECT_EQ(source(), unrolled_twice);
}

TEST_F(OptimizeButton, RefusesAGuessedLaunch) {
    start({.launch_worker = fake_worker()});
    open_text(unrolled_twice);
    bench().optimizer.start(gui::OwnLaunch{}, Seconds(20), false);
    wait_until([this] { return !bench().optimizer.is_running(); });
    wait_for_widgets();
    EXPECT_THAT(label("optimize details"), HasSubstr("would be a guess"));
}

}  // namespace
}  // namespace spillway::test
