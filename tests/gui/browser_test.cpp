#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QTreeView>

#include "gui/charts/chart_view.hpp"
#include "gui/listing/listing_view.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class Browsing : public WindowTest {
protected:
    [[nodiscard]] QTreeView& tree() const { return find<QTreeView>("kernels"); }
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all(tree().model()->rowCount());
        for (int row = 0; std::string& name : all)
            name = tree().model()->index(row++, 0).data().toString().toStdString();
        return all;
    }
    void wait_for_names(const std::vector<std::string>& wanted) const {
        wait_until([&] { return names() == wanted; });
    }
    void click(int row) const {
        QTest::mouseClick(tree().viewport(), Qt::LeftButton, {},
                          tree().visualRect(tree().model()->index(row, 0)).center());
    }
};

TEST_F(Browsing, ABinarysKernelsAreGroupedSortedFilteredAndDisassembled) {
    start();
    ASSERT_TRUE(window->open(build_binary(scratch / "k.cubin", {"-cubin", "-arch=sm_90", "-DLIVE=64"})));
    const QAbstractItemModelTester tester(tree().model(), QAbstractItemModelTester::FailureReportingMode::Fatal);
    wait_for_names({"sums", "recurses", "tile (2)"});
    EXPECT_THAT(label("project summary"), HasSubstr("4 kernels in k.cubin, for sm_90. 1 spills"));

    click(0);
    const auto& sass = find<gui::ListingView>("kernel's sass");
    wait_until([&] { return !sass.listing().empty(); });
    EXPECT_TRUE(std::ranges::contains(sass.listing(), LocalCause::spill, &ListingLine::cause));
    EXPECT_FALSE(find<QAbstractButton>("open in editor").isEnabled());
    screenshot("project");

    find<QCheckBox>("group instances").click();
    tree().header()->setSortIndicator(0, Qt::DescendingOrder);
    wait_for_names({"tile<9400>", "tile<128>", "sums", "recurses"});
    QTest::keyClicks(&find<QLineEdit>("kernel filter"), "TILE");
    wait_for_names({"tile<9400>", "tile<128>"});
    find<gui::ChartView>("kernels chart").step(1);
    wait_until([&] { return names().size() == 1; });
}

TEST_F(Browsing, OneWindowLeadsFromAProjectToEachKernelsSourceAndSass) {
    start();
    scratch.write("project/a.cu",
                  std::string(80, '\n') + "__global__ void first(float* p) { *p *= 3; }" + std::string(80, '\n'));
    scratch.write("project/b.cu", "__global__ void second(int* p) { atomicAdd(p, 1); }");
    window->begin({scratch / "project"});
    wait_for_names({"first", "second"});
    EXPECT_EQ(tree().window(), window.get());
    EXPECT_TRUE(tree().isVisible());
    click(0);
    QTest::keyClick(&tree(), Qt::Key_Return);
    wait_for_build();
    wait_until([this] { return editor().current_line() == 81; });
    EXPECT_TRUE(editor().viewport()->rect().contains(editor().cursorRect()));
    EXPECT_TRUE(find<gui::ListingView>("SASS").isVisible());
    EXPECT_THAT(to_text(find<gui::ListingView>("SASS").listing()), HasSubstr("FMUL"));
    click(1);
    wait_for_build();
    EXPECT_THAT(to_text(find<gui::ListingView>("SASS").listing()), HasSubstr("RED"));
    screenshot("project-editor");
    editor().insertPlainText("__global__ void third() {}\n");
    trigger("Save");
    wait_until([this] { return names().size() == 3; });
    find<QWidget>("sidebar").findChild<QAbstractButton*>("Close")->click();
    EXPECT_FALSE(find<QWidget>("sidebar").isVisible());
}

TEST_F(Browsing, ATritonScriptIsOfferedForCaptureAndNotRun) {
    start();
    const fs::path script = scratch.write("k.py", "import triton\n@triton.jit\ndef k(p): pass\n");
    ASSERT_TRUE(window->open(script));
    wait_until([this] { return !label("project problem").empty(); });
    find<QAbstractButton>("Capture the script\u2026").click();
    EXPECT_THAT(find<QLineEdit>("capture command").text().toStdString(),
                AllOf(HasSubstr("python3 "), HasSubstr("k.py")));
    EXPECT_EQ(find<QAbstractButton>("run program").text(), "&Run");
}

TEST_F(Browsing, AFoldersKernelOpensInTheEditor) {
    start();
    fs::create_directories(scratch / "project");
    scratch.write("project/broken.cu", "nonsense");
    scratch.write("project/scale.ptx", must(read_file(case_file("binaries/scale.ptx"))));
    ASSERT_TRUE(window->open(scratch / "project"));
    wait_for_names({"scale"});
    EXPECT_THAT(label("project problem"), HasSubstr("broken.cu has no reliable figures"));
    click(0);
    find<QAbstractButton>("open in editor").click();
    wait_for_build();
    EXPECT_EQ(bench().live.shown().build->compiler, Compiler::ptxas);
    EXPECT_EQ(bench().live.shown().build->options.arch.name(), "sm_80");
    screenshot("ptx-source");
}

}  // namespace
}  // namespace spillway::test
