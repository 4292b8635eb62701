#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QRandomGenerator>
#include <QSpinBox>
#include <QTableView>
#include <QToolTip>
#include <QXmlStreamReader>

#include <nlohmann/json.hpp>

#include "engine/results/results_file.hpp"
#include "gui/charts/chart_export.hpp"
#include "gui/charts/chart_view.hpp"
#include "gui/charts/label_layout.hpp"
#include "gui/charts/sweep_chart.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class Sweeping : public WindowTest {
protected:
    /// With a test double for a GPU, or with none whatever the machine has.
    void start_with(bool gpu) {
        start({.launch_worker = gpu ? fake_worker(scratch / "launches")
                                    : std::vector<std::string>{
                                          "/usr/bin/env", "CUDA_VISIBLE_DEVICES=", local_worker_command().front()}});
    }
    void open_recorded() {
        start_with(false);
        ASSERT_TRUE(window->open(test_file("fixtures/results-1.json")));
        wait_for_build();
    }
    [[nodiscard]] gui::ChartView& chart() const { return find<gui::ChartView>("chart"); }
    [[nodiscard]] const gui::Plot& plot() const { return *chart().figure()->plots().at(0); }
    [[nodiscard]] QPoint place_of(const std::string& label) const {
        const auto& marks = plot().panel().marks;
        const gui::Mark& mark = marks.at(std::ranges::find(marks, label, &gui::Mark::label) - marks.begin());
        return plot().position_of(mark.x, mark.y).toPoint();
    }
    [[nodiscard]] QTableView& table() const { return find<QTableView>("points"); }
    [[nodiscard]] std::vector<std::string> column(const QString& heading) const {
        return WindowTest::column("points", heading);
    }
};

TEST_F(Sweeping, WithNoGpuItChartsCountsAgainstTheCapAndSaysWhy) {
    start_with(false);
    window->open(sgemm_path());
    wait_for_build();
    sweep("32,64,96,none");
    EXPECT_THAT(label("summary"), AllOf(HasSubstr("No times: "), HasSubstr("NVIDIA driver")));
    std::vector<std::string> shown;
    for (const gui::Plot* each : chart().figure()->plots()) shown.push_back(each->panel().y.title);
    EXPECT_THAT(shown, ElementsAre("Registers per thread", "Spill stores (bytes)", "Occupancy (%)"));
    EXPECT_THAT(column("Spill st."), ElementsAre("2,740", "1,492", "8", "0"));
    EXPECT_THAT(column("ms"), ElementsAre("", "", "", ""));
    screenshot("no-gpu");
    sweep("32,,");
    EXPECT_THAT(label("warning"), HasSubstr("is not a cap"));
    EXPECT_THAT(column("Cap"), testing::SizeIs(4));
}

TEST_F(Sweeping, WithNoGpuASweepKeepsTheRecordedTimes) {
    open_recorded();
    const std::vector<std::string> times = column("ms");
    ASSERT_NE(times.at(0), "");
    sweep("");
    EXPECT_EQ(column("ms"), times);
    sweep("56");
    EXPECT_THAT(column("Cap"), Contains("56"));
    screenshot("earlier-times");
    find<QAbstractButton>("Show the earlier times").click();
    wait_until([&] { return column("ms") == times; });
}

TEST_F(Sweeping, TheVariantsPanelComparesBuildsOfOneCompiler) {
    start_with(false);
    open_text("#ifdef HOST\n#include <vector>\n#endif\n__global__ void k() {}",
              "[variants.plain]\n[variants.host]\ndefines = ['HOST']");
    trigger("Show Variants");
    const auto& entries = bench().variants.entries();
    wait_until([&] { return entries.size() == 2 && entries[0].build && entries[1].build; });
    for (const VariantBuild& entry : entries)
        EXPECT_EQ(must(*entry.build).build->compiler, Compiler::nvcc) << entry.name;
}

TEST_F(Sweeping, AFlagKeepsItsCommasInTheLaunchForm) {
    start_with(false);
    open_text(mode_kernel, "args.mode = 0");
    trigger("Show Compile");
    type_into("compile.flags", "--diag-suppress=177,550, --fmad=false");
    wait_for_build();
    EXPECT_THAT(bench().live.shown().build->options.flags, ElementsAre("--diag-suppress=177,550", "--fmad=false"));
}

TEST_F(Sweeping, RecordedResultsOpenAndOneSelectionRunsThroughEverything) {
    open_recorded();
    EXPECT_THAT(source(), HasSubstr("void sgemm("));
    wait_for_widgets();
    EXPECT_EQ(label("headline"), "4.4% faster with a cap of 112");
    EXPECT_FALSE(find<QLabel>("summary").isVisible());
    EXPECT_THAT(label("summary"),
                HasSubstr("Fastest: cap 112, at 36,367 GFLOP/s, 4.4% faster than the source as written"));
    EXPECT_THAT(label("Registers"), HasSubstr("110"));
    screenshot("recorded");
    trigger("Dark");
    screenshot("recorded-dark");

    QTest::mouseClick(chart().viewport(), Qt::LeftButton, {}, place_of("64"));
    wait_for_build();
    EXPECT_THAT(hint("Local memory"), HasSubstr("1,492 B stored"));
    EXPECT_EQ(table().currentIndex().row(), 5);

    EXPECT_THAT(column("Cap"), ElementsAre("112", "128", "none", "96", "80", "64", "48", "40", "32", "24"));
    click_row("points", 1);
    wait_until([this] { return label("Registers").contains("114"); });
    EXPECT_EQ(bench().store.selection(), 8U);

    QTest::keyClicks(&editor(), "//");
    wait_for_build();
    EXPECT_THAT(label("warning"), HasSubstr("Out of date"));
    QTest::mouseClick(chart().viewport(), Qt::LeftButton, {}, place_of("48"));
    wait_for_build();
    EXPECT_THAT(label("stale"), HasSubstr("From the sweep"));
}

TEST_F(Sweeping, ReopenedResultsKeepTheOptionsOfTheCommandLine) {
    Launcher unused;
    const Job job =
        job_of("__global__ void NAME() {}", "", {.compiler = Compiler::nvcc, .defines = {{"NAME", "given"}}});
    const Results results = must(run_sweep(pool(), unused, {.job = job, .axes = {std::vector<Cap>{32}}}));
    start_with(false);
    ASSERT_TRUE(window->open(scratch.write("results.json", to_json(results))));
    EXPECT_FALSE(window->isWindowModified());
    QTest::keyClicks(&editor(), " ");
    wait_for_build();
    EXPECT_EQ(bench().live.shown().kernel->name, "given");
    EXPECT_THAT(label("build"), HasSubstr("nvcc"));
}

TEST_F(Sweeping, TheChartHasRoomForEveryLabelAndCanBeZoomed) {
    open_recorded();
    const auto& labels = plot().labels();
    for (std::size_t i = 0; i < labels.size(); ++i) {
        const gui::Mark& mark = plot().groups()[i].first();
        EXPECT_TRUE(plot().area().adjusted(5, 5, -5, -5).contains(plot().position_of(mark.x, mark.y))) << mark.label;
        ASSERT_TRUE(labels[i]) << mark.label;
        for (std::size_t j = 0; j < i; ++j) EXPECT_FALSE(labels[i]->intersects(*labels[j]));
        EXPECT_EQ(mark.is_as_written, mark.label == "no cap");
    }
    QTest::mouseMove(chart().viewport(), place_of("80"));
    wait_until([] { return QToolTip::text().contains("Spills: stores 424 B"); });

    const QPoint best = place_of("cap 112");
    QTest::mousePress(chart().viewport(), Qt::LeftButton, {}, best - QPoint(30, 10));
    QTest::mouseMove(chart().viewport(), best + QPoint(30, 20));
    QTest::mouseRelease(chart().viewport(), Qt::LeftButton, {}, best + QPoint(30, 20));
    EXPECT_GT(plot().ranges().y.low, 20'000);
    screenshot("zoomed");
    find<QAbstractButton>("Reset zoom").click();
    EXPECT_LE(plot().ranges().y.low, 0);

    trigger("x: Register cap");
    trigger("y: Time");
    EXPECT_EQ(plot().panel().x.title + "; " + plot().panel().y.title, "Register cap; Time (ms)");
    screenshot("axes");
}

TEST_F(Sweeping, EverythingCanBeExported) {
    open_recorded();
    for (const auto& [action, name] : {std::pair{"Chart as PNG, SVG or PDF", "chart"},
                                       {"Chart as PNG, SVG or PDF", "chart.pdf"},
                                       {"Table as CSV", "table"},
                                       {"Results as JSON", "again.json"}}) {
        answer_with_file(scratch / name);
        trigger(action);
    }
    EXPECT_THAT(scratch.read("chart.png"), testing::StartsWith("\x89PNG"));
    EXPECT_THAT(scratch.read("chart.pdf"), testing::StartsWith("%PDF"));
    EXPECT_THAT(scratch.read("table.csv"), HasSubstr("sgemm,,112,256,110,"));
    EXPECT_THAT(lost_in(scratch.read("again.json"), must(read_file(test_file("fixtures/results-1.json")))), IsEmpty());
    trigger("Chart to the clipboard");
    EXPECT_EQ(QApplication::clipboard()->image().size(), QSize(2160, 1512));
}

TEST_F(Sweeping, TheFileMenuWritesAReportAndAForumPost) {
    open_recorded();
    QApplication::clipboard()->clear();
    answer_with_file(scratch / "report");
    trigger("Report as a web page");
    trigger("Copy as Markdown");  // while the first is still being made
    wait_until([this] { return is_file(scratch / "report.html") && !QApplication::clipboard()->text().isEmpty(); });
    const auto says_it_all = AllOf(HasSubstr("cap 112"), HasSubstr("From the code that NVRTC"), HasSubstr("H100"));
    EXPECT_THAT(scratch.read("report.html"), AllOf(testing::StartsWith("<!DOCTYPE html>"), says_it_all));
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), AllOf(HasSubstr("```"), says_it_all));
}

TEST_F(Sweeping, TheUsersTextStaysTextInAnSvg) {
    Results results = must(read_results(test_file("fixtures/results-1.json")));
    results.kernel = "k<a&b>\x01</text><script/>";
    must(gui::export_chart(gui::chart_data(results), gui::usual_layout(gui::chart_data(results)),
                           scratch / "chart.svg"));
    QXmlStreamReader xml(QByteArray::fromStdString(scratch.read("chart.svg")));
    QString text;
    while (!xml.atEnd())
        if (xml.readNext() == QXmlStreamReader::Characters) text += xml.text();
    EXPECT_FALSE(xml.hasError());
    EXPECT_THAT(text.toStdString(), HasSubstr("k<a&b></text><script/>"));
}

TEST_F(Sweeping, TheWindowWorksOnWhileAKernelHangsAndCancelKeepsThePoints) {
    start_with(true);
    open_text(std::string("#ifndef MODE\n#define MODE 0\n#endif\n") + mode_kernel, mode_experiment);
    find<QLineEdit>("caps").setText("none");
    type_into("vary", "MODE=0,1,3,5,7");
    wait_until([this] {
        return read_file(scratch / "launches").value_or("").contains("launch 5") && find<QProgressBar>({}).value() == 3;
    });
    QTest::keyClicks(&editor(), "__device__ int more;");
    QTest::keyClick(&editor(), Qt::Key_Return);
    wait_for_build();
    EXPECT_THAT(bench().live.shown().build->ptx, HasSubstr("more"));
    screenshot("running");

    trigger("Sweep");
    wait_until([this] { return !bench().jobs.is_busy(); });
    EXPECT_THAT(column("Status"),
                testing::UnorderedElementsAre("fastest", "fault", "mismatch", "not launched", "not launched"));
    EXPECT_THAT(label("warning"), AllOf(HasSubstr("did not finish"), HasSubstr("2 points failed")));
    EXPECT_THAT(find<QPlainTextEdit>("log").toPlainText().toStdString(),
                AllOf(HasSubstr("hello from the kernel"), HasSubstr("an illegal access")));
    screenshot("cancelled");
}

TEST_F(Sweeping, ASearchIsTypedExplainedAndExported) {
    start_with(true);
    open_text(mode_kernel,
              "compile.defines = ['A=9', 'B=9']\nargs.mode = '1000 + 900 * abs(A - 3) + 20 * B'\n"
              "work.flops = 4e9");
    for (const auto& [box, text] : {std::pair{"where", "A != B"}, {"budget", "16"}}) {
        find<QLineEdit>(box).setFocus();
        QTest::keyClicks(&find<QLineEdit>(box), text);
    }
    sweep("none", "A=1:9;B=1:9");
    EXPECT_THAT(label("summary"), HasSubstr("best found in 16 of 72 points"));
    EXPECT_THAT(column("Status"), testing::SizeIs(16));
    trigger("Best time against points tried");
    EXPECT_EQ(plot().panel().x.title, "Points tried");
    const gui::Panel& progress = plot().panel();
    EXPECT_EQ(progress.curves.at(0).points.front(), std::pair(1.0, progress.marks.at(0).y));
    EXPECT_EQ(progress.curves.at(0).points.back(),
              std::pair(16.0, std::ranges::min(progress.marks, {}, &gui::Mark::y).y));
    screenshot("search-progress");
    trigger("Which parameters matter");
    EXPECT_NE(chart().figure()->heat_plot(), nullptr);
    screenshot("search-importance");

    answer_with_file(scratch / "out.json");
    trigger("Results as T4, for other tuners");
    const auto entries = nlohmann::json::parse(scratch.read("out.json")).at("results");
    ASSERT_EQ(entries.size(), 16U);
    for (const auto& entry : entries) {
        const int a = entry.at("configuration").at("A");
        const int b = entry.at("configuration").at("B");
        EXPECT_NEAR(entry.at("measurements").at(0).at("value"), 1 + (0.9 * std::abs(a - 3)) + (0.02 * b), 1e-6);
        EXPECT_EQ(entry.at("invalidity"), "correct");
    }
}

TEST_F(Sweeping, AValueStillBeingTypedIsSweptAndAChangedLaunchOutdatesTheResults) {
    start_with(true);
    open_text(mode_kernel, "args.mode = 0");
    auto& block = find<QLineEdit>("launch.block");
    block.setFocus();
    block.selectAll();
    QTest::keyClicks(&block, "64");
    sweep("32");
    EXPECT_EQ(bench().store.results()->points.at(0).block, 64);
    EXPECT_THAT(label("warning"), Not(HasSubstr("Out of date")));

    type_into("launch.block", "2048");
    wait_for_build();
    EXPECT_THAT(label("launch.block result"), HasSubstr("the limit is 1024"));
    EXPECT_THAT(label("warning"), HasSubstr("Out of date: the launch has changed"));
    bench().store.pick(0);
    wait_for_build();
    EXPECT_THAT(hint("Occupancy"), HasSubstr("64 threads"));
    EXPECT_EQ(find<QLineEdit>("launch.block").text(), "2048");
}

TEST_F(Sweeping, APickedVariantOutlastsTheCapButNotTheNextSweep) {
    start_with(false);
    open_text(
        "#ifndef N\n#define N 1\n#endif\n__global__ void k() { __shared__ volatile int s[N]; s[threadIdx.x] = 1; }");
    sweep("none", "N=8,16");
    bench().store.pick(1);
    find<QSpinBox>("cap").setValue(32);
    wait_for_build();
    EXPECT_THAT(label("build"), HasSubstr("N=16, cap 32"));
    EXPECT_THAT(label("Shared memory"), HasSubstr("Shared memory 64 B"));
    sweep("none", "N=2,3");
    wait_for_build();
    EXPECT_THAT(label("Shared memory"), HasSubstr("Shared memory 4 B"));
    trigger("New");
    EXPECT_EQ(find<QLineEdit>("vary").text(), "");
}

TEST_F(Sweeping, BuffersCanBeViewedAndSaved) {
    start_with(true);
    open_text(mode_kernel, "args = { mode = 0, out = { count = 3, fill = 'iota' } }");
    trigger("Launch once and view the buffers");
    wait_until([this] { return window->findChild<QWidget*>("buffers") != nullptr; });
    const auto* model = find<QWidget>("buffers").findChild<QTableView*>()->model();
    EXPECT_EQ(model->index(2, 0).data().toString() + " " + model->index(2, 1).data().toString(), "2 0");
    screenshot("buffers", &find<QWidget>("buffers"));
    answer_with_file(scratch / "out.npy");
    find<QAbstractButton>("Save as .npy\u2026").click();
    EXPECT_EQ(must(parse_npy(scratch.read("out.npy"))).bytes, std::string(12, '\0'));
}

TEST(Labels, NeverTouchEachOtherAMarkOrTheEdge) {
    QRandomGenerator random(1);
    const QRectF bounds(0, 0, 300, 200);
    std::vector<gui::LabelRequest> requests(40);
    for (auto& request : requests) request = {QPointF(75.0 * random.bounded(1, 4), random.bounded(200.0)), {24, 13}, 5};
    const auto places = gui::place_labels(requests, bounds);
    EXPECT_GE(std::ranges::count_if(places, &std::optional<QRectF>::has_value), 36);
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (!places[i]) continue;
        EXPECT_TRUE(bounds.contains(*places[i]));
        for (const auto& request : requests) EXPECT_FALSE(places[i]->adjusted(-4, -4, 4, 4).contains(request.anchor));
        for (std::size_t j = 0; j < i; ++j) EXPECT_FALSE(places[j] && places[i]->intersects(*places[j]));
    }
}

}  // namespace
}  // namespace spillway::test
