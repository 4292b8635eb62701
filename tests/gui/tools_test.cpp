#include <QAbstractButton>
#include <QComboBox>
#include <QLineEdit>
#include <QSpinBox>
#include <QTableWidget>
#include <QTest>
#include <QTextBrowser>

#include "gui/charts/chart_view.hpp"
#include "gui/charts/variables_plot.hpp"
#include "gui/listing/diff_view.hpp"
#include "gui/listing/listing_view.hpp"
#include "gui/panels/plain_table.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class Tools : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        start({.launch_worker = fake_worker(scratch / "launches")});
    }

    void open_sample(const std::string& name) {
        ASSERT_TRUE(window->open(sample_path(name)));
        wait_for_build();
    }

    void wait_for_diff() const {
        wait_for_build();
        wait_until([this] { return bench().comparer.alignment() != nullptr; });
    }

    [[nodiscard]] gui::ListingView& sass() const { return find<gui::ListingView>("SASS"); }
};

constexpr const char* scaling_source =
    "__global__ void k(int mode, float* p) {\n  float x = p[threadIdx.x];\n  p[threadIdx.x] = x * 3;\n}\n";

TEST_F(Tools, AnEditIsComparedWithThePinnedBaseline) {
    open_text(scaling_source, "args.mode = 0");
    trigger("Differences");
    EXPECT_THAT(label("changes"), HasSubstr("Pin a build"));
    sweep("none");
    trigger("Pin this build");
    wait_for_diff();
    EXPECT_THAT(label("changes"), AllOf(HasSubstr("the same resource usage"), HasSubstr("identical")));

    editor().go_to(3);
    QTest::keyClicks(&editor(), "__syncthreads();");
    wait_for_diff();
    EXPECT_THAT(label("changes"), AllOf(HasSubstr("barriers 0 \u2192 1 (+1)"), HasSubstr("ms \u2192 not measured"),
                                        HasSubstr("Mix: BAR +1")));
    EXPECT_THAT(label("compared"), HasSubstr("before the edits"));
    trigger("Next difference");
    const QModelIndex current = find<gui::DiffView>("diff").currentIndex();
    EXPECT_EQ(current.data(), "+");
    EXPECT_THAT(current.siblingAtColumn(4).data().toString().toStdString(), testing::StartsWith("BAR"));
    EXPECT_EQ(current.siblingAtColumn(3).data(), "3");
    EXPECT_THAT(current.siblingAtRow(0).data().toString().toStdString(),
                testing::StartsWith("line 3: __syncthreads();"));
    EXPECT_THAT(editor().linked_lines(), ElementsAre(3));

    trigger("Time both builds");
    wait_until([this] { return !bench().jobs.is_busy(); });
    EXPECT_THAT(label("changes"), Not(HasSubstr("not measured")));
    screenshot("diff");

    // A second edit still counts from the baseline, and has no time of its own.
    QTest::keyClicks(&editor(), " ");
    wait_for_diff();
    EXPECT_THAT(label("changes"), HasSubstr("barriers 0 \u2192 1"));
    EXPECT_THAT(label("changes"), HasSubstr("not measured"));
}

TEST_F(Tools, VariablesAreChartedAndMarkTheirLines) {
    open_sample("sgemm");
    const auto& plot = show<gui::VariablesPlot>("variables plot");
    wait_until([&] { return !plot.along().bands.empty() && label("variables note").contains("the peak"); });
    EXPECT_EQ(plot.along().bands.at(0).name, "acc");
    EXPECT_NEAR(std::ranges::max(plot.along().bands.at(0).registers), 64, 1);  // an instruction's result is live too
    for (std::size_t part = 0; part < plot.along().rows.size(); ++part) {
        int stacked = 0;
        for (const auto& band : plot.along().bands) stacked += band.registers[part];
        EXPECT_EQ(stacked, bench().live.shown().pressure->at(plot.along().rows[part]).count());
    }
    EXPECT_EQ(column("variables", "Variable").at(0), "acc");
    screenshot("variables");
    click_row("variables", 0);
    wait_until([this] { return sass().link().locations.size() > 1; });
    EXPECT_THAT(sass().link().locations, AllOf(Contains(Location{8}), Contains(Location{24})));
}

TEST_F(Tools, TwoCellsOfTheMatrixAreComparedAndFollowEdits) {
    open_text("__global__ void k(float* p) { p[threadIdx.x] *= 2; }\n");
    auto& matrix = show<QTableWidget>("matrix");
    wait_until([&] {
        return matrix.rowCount() == 7 && matrix.item(6, 0)->text().contains("registers") &&
               matrix.item(1, 0)->text().contains("no spills");
    });
    for (const int row : {1, 6}) matrix.item(row, 0)->setSelected(true);
    find<QAbstractButton>("Compare the two").click();
    wait_until([this] { return bench().comparer.alignment() != nullptr; });
    EXPECT_THAT(label("compared"), AllOf(HasSubstr("sm_80"), HasSubstr("sm_120")));
    screenshot("matrix");
    gui::replace_text(bench().document.source_text(), "__global__ void k(float* p) { *p = sqrtf(*p); }\n");
    wait_until([this] {
        return bench().comparer.alignment() && to_text(*bench().comparer.alignment()->before).contains("MUFU");
    });
    EXPECT_THAT(label("compared"), HasSubstr("sm_120"));
}

TEST_F(Tools, AKernelThatCannotLaunchIsMendedFromItsFinding) {
    open_text(must(read_file(case_file("explain/too-many.cu"))));
    bench().pick_kernel("lattice<double>");
    const auto is_blocked = [this] {
        return std::ranges::contains(bench().profiler.findings(), FindingKind::cannot_launch, &Finding::kind);
    };
    wait_until([&] { return bench().profiler.is_current() && is_blocked(); });
    emit show<QTextBrowser>("findings").anchorClicked(QUrl("attribute#0"));
    EXPECT_THAT(source(), HasSubstr("__launch_bounds__(768)"));
    wait_for_build();
    wait_until([&] { return bench().profiler.is_current() && !is_blocked(); });
    EXPECT_LE(bench().live.shown().kernel->resources.registers, 80);
}

TEST_F(Tools, PressureIsInTheGutterTheListingAndThePanel) {
    open_sample("sgemm");
    trigger("Go to the register peak");
    wait_until([this] { return label("registers note").contains("the peak"); });
    const QString peak = sass().currentIndex().siblingAtColumn(gui::ListingModel::live_column).data().toString();
    EXPECT_EQ(editor().marks().registers.at(24).text, peak.toStdString());
    EXPECT_TRUE(editor().marks().registers.at(24).is_alarming);
    EXPECT_EQ(column("live values", "Line").at(0), "24");
    screenshot("peak");
    trigger("Next barrier");
    wait_until([this] { return label("registers note").contains("BAR.SYNC"); });
    click_row("live values", 0);
    EXPECT_EQ(editor().current_line(), 24);

    trigger("Go to the register peak");
    const QModelIndex code = sass().currentIndex().siblingAtColumn(gui::ListingModel::code_column);
    const QString text = code.data().toString();
    const double x =
        (static_cast<double>(text.indexOf(" R")) + 2.5) * QFontMetricsF(sass().font()).horizontalAdvance('0');
    QTest::mouseClick(sass().viewport(), Qt::LeftButton, {},
                      sass().visualRect(code).topLeft() + QPoint(qRound(x) + 2, 4));
    const std::string name = text.section(' ', 1, 1).remove(',').toStdString();
    wait_until([&] { return label("registers note").starts_with(name + " is written by"); });
    EXPECT_THAT(column("live values", gui::qs(name + " is")), AllOf(Contains("read"), Contains("written")));
    screenshot("register");
}

TEST_F(Tools, AFailureToGetLiveRegistersIsShownBesideTheSass) {
    const Toolchain& real = pool().toolchain();
    const fs::path toolkit = scratch / "toolkit";
    fs::create_directories(toolkit / "bin");
    fs::create_directory_symlink(real.nvrtc.parent_path(), toolkit / "lib");
    fs::create_directory_symlink(real.include_folders.front(), toolkit / "include");
    fs::permissions(scratch.write("toolkit/bin/nvdisasm",
                                  fmt("#!/bin/sh\ncase \"$*\" in *-lrm*) echo 'No life ranges.'; exit 1;; esac\n"
                                      "exec '{}' \"$@\"\n",
                                      real.nvdisasm.string())),
                    fs::perms::owner_all);
    start({.toolkit = toolkit, .launch_worker = fake_worker()});
    open_text(mode_kernel);
    EXPECT_NE(bench().live.shown().sass, nullptr);
    const auto says_why = HasSubstr("Live registers are not known. nvdisasm failed: No life ranges.");
    EXPECT_THAT(label("stale"), says_why);
    EXPECT_THAT(label("registers note"), says_why);
}

TEST_F(Tools, TheSpillMapLeadsToTheLineAndTheCap) {
    open_sample("sgemm");
    trigger("Show Spills");
    sweep("80,96,none");
    EXPECT_THAT(label("spills note"), HasSubstr("no local memory"));
    const auto lines = column("spills", "Line");
    const auto row = static_cast<int>(std::ranges::find(lines, "24") - lines.begin());
    EXPECT_EQ(column("spills", "From cap").at(row), "80");
    click_row("spills", row);
    wait_for_build();
    EXPECT_THAT(label("build"), HasSubstr("cap 80"));
    EXPECT_EQ(editor().current_line(), 24);
    EXPECT_EQ(editor().marks().local.at(24).text, "S");
    screenshot("spill-map");
}

TEST_F(Tools, TheCalculatorFollowsTheBuildUntilItIsChanged) {
    open_sample("sgemm");
    trigger("Show Occupancy");
    wait_until([this] { return label("occupancy answer").contains("22 registers fewer gives 37.5%"); });
    EXPECT_EQ(find<gui::ChartView>("occupancy curves").figure()->plots().size(), 3U);
    screenshot("occupancy");
    pick("capability", "1.1");
    find<QSpinBox>("Shared memory per block").setValue(3120);
    find<QSpinBox>("Registers per thread").setValue(11);
    find<QSpinBox>("cap").setValue(64);
    wait_for_build();
    EXPECT_THAT(label("occupancy answer"),
                AllOf(testing::StartsWith("66.7% occupancy"), HasSubstr("1 register fewer gives 100%")));
}

TEST_F(Tools, VariantsStandSideBySideAndTheFormEditsTheChosenOne) {
    open_sample("one-register");
    trigger("Show Variants");
    wait_until([this] {
        return column("variants", "Shared") == std::vector<std::string>{"3,072", "4,096", "3,072", "3,072"};
    });
    click_row("variants", 1);
    wait_for_build();
    EXPECT_THAT(hint("Occupancy"), HasSubstr("512 threads"));
    EXPECT_THAT(find<QComboBox>("kernel").currentText().toStdString(), HasSubstr("_s_new"));
    screenshot("variants");

    type_into("launch.block", "128, 2");
    EXPECT_THAT(bench().document.experiment()->text,
                AllOf(HasSubstr("launch.block = [128, 2]"), HasSubstr("\nblock = [256]")));
    wait_for_build();
    EXPECT_THAT(label("warning"), HasSubstr("Out of date"));
    pick("variant", "volatile");
    EXPECT_THAT(hint("Occupancy"), HasSubstr("256 threads"));
    pick("kernel", "merge_oddeven_256_s_new");
    EXPECT_EQ(find<QComboBox>("variant").currentText(), "first");
    EXPECT_EQ(scratch.read("launches"), "");
}

TEST_F(Tools, CrossedBlocksGiveAHeatMapWhoseSizeIsKnownBeforehand) {
    open_text(mode_kernel, "args = { mode = 0, out.count = 1024 }\nlaunch.grid = '1024 / block_x'");
    find<QLineEdit>("blocks").setText("32,64,1024");
    find<QLineEdit>("caps").setText("32,none");
    wait_until([this] { return label("sweep size") == "6 points: 3 blocks \u00D7 2 caps"; });
    sweep("32,none");
    auto& chart = find<gui::ChartView>("chart");
    const gui::HeatPlot* map = chart.figure()->heat_plot();
    ASSERT_NE(map, nullptr);
    EXPECT_THAT(map->map().rows, ElementsAre("cap 32", "no cap"));
    QTest::mouseClick(chart.viewport(), Qt::LeftButton, {}, map->cell_at(0, 0).center().toPoint());
    wait_for_build();
    EXPECT_THAT(label("build"), HasSubstr("block 32, cap 32"));
    EXPECT_THAT(hint("Occupancy"), HasSubstr("32 threads"));
    trigger("Lines");
    EXPECT_EQ(chart.figure()->plots().at(0)->panel().x.title, "Block size (threads)");

    find<QLineEdit>("blocks").setText("4096");
    wait_until([this] { return label("sweep size").contains("the limit is 1024"); });
}

}  // namespace
}  // namespace spillway::test
