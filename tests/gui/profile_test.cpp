#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QTableView>
#include <QTest>
#include <QTextBrowser>
#include <cmath>

#include "engine/results/results_file.hpp"
#include "gui/charts/chart_view.hpp"
#include "gui/listing/listing_view.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class Profiling : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        start({.launch_worker = fake_worker(scratch / "launches")});
    }

    void wait_for_idle() const {
        wait_until([this] { return !bench().jobs.is_busy() && bench().profiler.is_current(); });
    }

    [[nodiscard]] std::string findings() const { return find<QTextBrowser>("findings").toPlainText().toStdString(); }
    [[nodiscard]] const gui::Panel& panel() const {
        return find<gui::ChartView>("chart").figure()->plots().at(0)->panel();
    }
};

constexpr const char* scaling =
    "__global__ void k(int mode, float* p) {\n  float x = p[threadIdx.x];\n  p[threadIdx.x] = x * 0.3f;\n}\n";
constexpr const char* launch = "args = { mode = 0, p.count = 256 }\nlaunch = { block = 256, grid = 400 }";

TEST_F(Profiling, FindingsAppearWhileTypingAndCountsAddToThem) {
    open_text(scaling, launch);
    trigger("Show Findings");
    wait_for_idle();
    EXPECT_THAT(label("findings note"), testing::StartsWith("No findings"));
    gui::replace_text(*editor().document(), replace_all(scaling, "0.3f", "0.3"));
    wait_until([this] { return findings().contains("Unintended double precision, line 3"); });
    EXPECT_EQ(scratch.read("launches"), "");
    emit find<QTextBrowser>("findings")
        .anchorClicked(QUrl(find<QTextBrowser>("findings").document()->find("line 3").charFormat().anchorHref()));
    EXPECT_EQ(editor().current_line(), 3);

    trigger("Profile this build");
    trigger("Show Findings");
    wait_until([this] { return findings().contains("Uncoalesced access"); });
    screenshot("findings");
    trigger("Show Lines");
    pick("gutter figure", "Gutter: excess sectors");
    EXPECT_THAT(column("lines", "Sectors"), Contains("400"));
    EXPECT_EQ(editor().marks().counts.at(2).text, "4.0\u00D7");
    screenshot("lines");

    QTest::keyClicks(&editor(), " ");
    wait_for_build();
    EXPECT_THAT(editor().marks().counts, IsEmpty());
    EXPECT_THROW(std::ignore = column("lines", "Sectors"), std::runtime_error);
}

TEST_F(Profiling, TimeIsShownBesideLinesAndInstructionsAndASelectionMarksItsWaits) {
    open_text(scaling, launch);
    trigger("Profile this build");
    wait_for_idle();
    EXPECT_THAT(label("lines note"), HasSubstr("A launch takes"));
    EXPECT_THAT(column("lines", "Time"), Contains(HasSubstr("%")));
    EXPECT_THAT(editor().marks().counts.at(2).about, HasSubstr("of the time"));

    auto& sass = find<gui::ListingView>("SASS");
    wait_until([&] { return sass.flow() != nullptr; });
    EXPECT_EQ(sass.model()->index(3, gui::ListingModel::time_column).data(), "56%");
    const auto row_of = [&](std::string_view opcode) {
        return static_cast<std::size_t>(
            std::ranges::find_if(sass.listing(),
                                 [&](const ListingLine& line) { return line.text.starts_with(opcode); }) -
            sass.listing().begin());
    };
    sass.go_to(row_of("FMUL"));
    EXPECT_THAT(sass.producers(), ElementsAre(row_of("LDG")));
    sass.go_to(row_of("LDG"));
    EXPECT_THAT(sass.consumers(), ElementsAre(row_of("FMUL")));
}

TEST_F(Profiling, TwoPointsSayWhyOneIsFaster) {
    open_text(mode_kernel, mode_experiment + std::string("[compile]\ndefines = ['MODE=3000']"));
    sweep("none", "MODE=3000,1000");
    wait_for_idle();
    trigger("Profile all the points");
    wait_for_idle();
    click_row("points", 0);
    wait_for_build();
    auto& points = find<QTableView>("points");
    QTest::mouseClick(points.viewport(), Qt::LeftButton, Qt::ControlModifier,
                      {5, points.rowViewportPosition(points.model()->rowCount() / 2) + 5});
    trigger("Show Why");
    wait_until([this] { return label("time difference note").contains("warps spend 1 ms longer"); });
    EXPECT_THAT(column("time difference", "Change, ms"), ElementsAre("-2.000"));  // the first row is the faster
}

TEST_F(Profiling, TheRooflineMeasuresItsRoofsAndSaysWhichBytes) {
    open_text(scaling, launch);
    sweep("none");
    trigger("Roofline");
    wait_until([this] { return bench().store.results()->ceilings.has_value(); });
    EXPECT_EQ(panel().x.title, "FLOP per byte requested from global memory");
    EXPECT_DOUBLE_EQ(panel().marks.at(0).x, std::log10(1.0 / 8));
    EXPECT_EQ(panel().curves.size(), 3U);

    trigger("Add Nsight Compute's counters to the points");
    wait_for_idle();
    EXPECT_THAT(label("warning"), HasSubstr("Nsight Compute"));
    EXPECT_EQ(bench().store.results()->points.at(0).status, Status::ok);
}

TEST_F(Profiling, AVerdictInAResultsFileOffersItsFlagsAndItsBlock) {
    open_text(scaling, launch);
    find<QLineEdit>("blocks").setText("128,256");
    sweep("32,none");
    Results results = *bench().store.results();
    results.points.at(0).same_as.reset();
    results.points.at(0).times = summarize({0.001});
    ASSERT_TRUE(window->open(scratch.write("results.json", to_json(results))));
    wait_for_build();
    EXPECT_THAT(label("summary"), HasSubstr("Fastest: 'block 128, cap 32'"));
    trigger("Copy its compiler flags");
    EXPECT_EQ(QApplication::clipboard()->text(), "--maxrregcount=32");
    find<QAbstractButton>("Apply").click();
    EXPECT_THAT(bench().document.experiment()->text, HasSubstr("block = [128]"));
    EXPECT_EQ(source(), scaling);  // no edit of it was measured
}

TEST_F(Profiling, ApplyOutlastsARefusedSweepButNotAnEditOfTheLaunch) {
    open_text(scaling, launch);
    find<QLineEdit>("blocks").setText("128,256");
    sweep("none");
    Results results = *bench().store.results();
    results.points.at(0).times = summarize({0.001});
    ASSERT_TRUE(window->open(scratch.write("results.json", to_json(results))));
    wait_for_build();
    const auto& apply = find<QAbstractButton>("Apply");
    ASSERT_TRUE(apply.isVisible() && apply.isEnabled());
    sweep("32,,");
    EXPECT_THAT(label("warning"), HasSubstr("is not a cap"));
    EXPECT_TRUE(apply.isVisible() && apply.isEnabled());
    type_into("launch.grid", "800");
    wait_for_build();
    EXPECT_FALSE(apply.isVisible() && apply.isEnabled());
}

TEST_F(Profiling, AnEditRepeatsTheSweepOnlyOnceTheUserHasStartedOne) {
    open_text(scaling, launch);
    trigger("Repeat after each edit");
    QTest::keyClicks(&editor(), " ");
    wait_for_build();
    EXPECT_EQ(scratch.read("launches"), "");

    sweep("none");
    QTest::keyClicks(&editor(), " ");
    wait_until([this] { return bench().store.results()->source.text == source() && !bench().jobs.is_busy(); });
    EXPECT_THAT(panel().curves, Contains(testing::Field(&gui::Curve::stroke, gui::Stroke::ghost)));

    trigger("Save");
    const std::string launches = scratch.read("launches");
    open_text(scaling, launch);
    QTest::keyClicks(&editor(), " ");
    wait_for_build();
    EXPECT_EQ(scratch.read("launches"), launches);
}

}  // namespace
}  // namespace spillway::test
