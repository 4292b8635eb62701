#include <QEventLoop>
#include <QHeaderView>
#include <QScrollBar>
#include <QSettings>
#include <QTableView>
#include <QTest>
#include <algorithm>
#include <fstream>

#include "gui/common/qt_text.hpp"
#include "gui/editor/code_editor.hpp"
#include "gui/listing/listing_view.hpp"
#include "gui/window/main_window.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/stall_meter.hpp"

namespace spillway::test {
namespace {

constexpr double typing_pause_ms = 250;

/// "VmRSS" is the process's resident memory, and "VmHWM" the most that it has been.
double megabytes(std::string_view figure) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);)
        if (line.starts_with(figure)) return leading_integer(trim(after(line, ":"))).value() * 1024.0 / 1e6;
    throw std::runtime_error("The kernel does not report the memory in use.");
}

/// The real window, with settings and a kept session of its own.
struct Window {
    Window() {
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, gui::qs((scratch / "settings").native()));
        qputenv("XDG_STATE_HOME", (scratch / "state").c_str());
        window.emplace(gui::Setup{});
        window->resize(1600, 980);
        window->show();
        window->begin({scratch.write("bench.cu", "")});
        QTest::qWait(1500);
    }

    void open(const std::string& text, const std::string& experiment) {
        scratch.write("bench.spillway.toml", experiment);
        window->files().close(bench());
        window->open(scratch.write("bench.cu", text));
    }

    [[nodiscard]] gui::Workbench& bench() { return window->bench(); }
    [[nodiscard]] gui::CodeEditor& editor() const { return *window->findChild<gui::CodeEditor*>("source"); }

    /// Until that part of the editor's text is built and drawn.
    template <class Part>
    void wait_for(Part Inspection::* part) {
        const gui::LiveBuild& live = bench().live;
        QEventLoop loop;
        QObject::connect(&live, &gui::LiveBuild::changed, &loop, &QEventLoop::quit);
        while (live.is_compiling() || !(live.shown().*part)) {
            if (!live.is_compiling() && live.latest().kernel == nullptr)
                throw std::runtime_error(live.diagnostics().at(0).message);
            loop.exec();
        }
        QCoreApplication::processEvents();
    }

    Scratch scratch;
    std::optional<gui::MainWindow> window;
};

/// Functions of a hundred lines each, which ptxas gets through sooner than one long one.
std::string long_source(int lines) {
    std::string text = "__device__ __noinline__ void f0(float* p) {\n";
    std::string calls = "f0(p);";
    for (int line = 1; line < lines; ++line) {
        if (line % 100 == 0) calls += fmt(" f{}(p);", line);
        text += line % 100 == 0 ? fmt("}} __device__ __noinline__ void f{}(float* p) {{\n", line)
                                : fmt("    p[{0}] = expf(p[{0} + threadIdx.x]) * rsqrtf(p[{0} + 1]) + p[{0} + 2] * "
                                      "p[{0} + 3] + p[{0} + 4] * p[{0} + 5] + p[{0} + 6] * p[{0} + 7] + p[{0} + 8];\n",
                                      line);
    }
    return text + "} __global__ void k(float* p) { " + calls + " }\n";
}

}  // namespace

void bench_long_file(int lines) {
    Window shown;
    shown.open(long_source(lines), "launch = { block = 1, grid = 1 }\nargs.p.count = 8192");
    shown.wait_for(&Inspection::pressure);
    const std::size_t rows = shown.bench().live.shown().sass->size();

    const StallMeter stalls;
    shown.bench().sweeper.set_axes({.caps = "24"});
    shown.bench().sweeper.start();
    QScrollBar& bar = *shown.window->findChild<gui::ListingView*>("SASS")->verticalScrollBar();
    for (int step = 0; step < 50; ++step) {
        bar.setValue(step * bar.maximum() / 50);
        run_events(40);
        shown.editor().go_to(2 + (step * lines / 50));
        run_events(40);
    }
    for (int key = 0; key < 40; ++key) {
        QTest::keyClick(&shown.editor(), ' ');
        run_events(60);
    }
    shown.wait_for(&Inspection::pressure);
    run_events_until([&] { return !shown.bench().jobs.is_busy() && shown.bench().profiler.is_current(); },
                     Seconds(300));

    print(stalls.row(fmt("{} lines, {} of SASS", format_number(lines), format_number(static_cast<double>(rows)))));
    print({"  the most memory of the window's process", fmt("{:.0f} MB", megabytes("VmHWM")), "", "", "300 MB",
           megabytes("VmHWM") < 300});
}

void bench_many_edits() {
    Window shown;
    const auto text = [](int edit) { return fmt("__global__ void k(float* p) {{ p[threadIdx.x] *= {}; }}\n", edit); };
    shown.open(text(0), "");
    double early = 0;
    for (int edit = 1; edit <= 1000; ++edit) {
        gui::replace_text(*shown.editor().document(), text(edit));
        shown.bench().live.choose_configuration({32 + (edit % 2)});  // which compiles without the pause
        shown.wait_for(&Inspection::ptx);
        if (edit % 50 == 0) shown.wait_for(&Inspection::pressure);
        if (edit == 100) early = megabytes("VmRSS");
    }
    const double late = megabytes("VmRSS");
    print({"memory after 1,000 edits", fmt("{:.0f} MB", late), fmt("after 100: {:.0f} MB", early), "",
           "flat: within 10%", late < 1.1 * early});
}

void bench_screen() {
    keep_to_two_cores();
    Window shown;
    const Job sgemm = job_of_file(sgemm_path());
    shown.open(sgemm.source.text, sgemm.experiment.text);
    shown.wait_for(&Inspection::pressure);
    compile_bare(sgemm.source.text);

    std::vector<double> counts, sass, bare, bare_sass, back;
    for (int edit = 0; edit < 7; ++edit) {
        const std::string text = replace_all(sgemm.source.text, "= acc[i][j];", fmt("= acc[i][j] + {};", edit + 2));
        std::string cubin;
        bare.push_back(milliseconds_of([&] { cubin = compile_bare(text); }));
        const fs::path file = shown.scratch.write("bare.cubin", cubin);
        bare_sass.push_back(bare.back() +
                            milliseconds_of([&] { output_of({pool().toolchain().nvdisasm, "-c", file}); }));

        gui::replace_text(*shown.editor().document(), text);
        counts.push_back(milliseconds_of([&] { shown.wait_for(&Inspection::ptx); }) - typing_pause_ms);
        sass.push_back(counts.back() + milliseconds_of([&] { shown.wait_for(&Inspection::sass); }));
        shown.wait_for(&Inspection::pressure);
        QTest::qWait(200);
    }
    for (int turn = 0; turn < 8; ++turn) {
        const double ms = milliseconds_of([&] {
            shown.bench().live.choose_configuration({turn % 2 == 0 ? Cap(80) : Cap()});
            shown.wait_for(&Inspection::sass);
        });
        if (turn > 0) back.push_back(ms);
        shown.wait_for(&Inspection::pressure);
        QTest::qWait(200);
    }
    print(overhead_row("from the pause to resource usage and PTX on screen", median_of(counts), "NVRTC",
                       median_of(bare), 15));
    print(
        overhead_row("from the pause to SASS on screen", median_of(sass), "NVRTC, nvdisasm", median_of(bare_sass), 0));
    print({"going back to a cap, to SASS on screen", fmt("{:.0f} ms", median_of(back)), "", "", "50 ms",
           median_of(back) < 50});
}

namespace {

void bench_arriving_points(bool is_sorted) {
    constexpr std::size_t count = 10'000;
    Window shown;
    shown.window->open(sample_path("sgemm-search"));
    shown.wait_for(&Inspection::pressure);
    Results results = *shown.bench().store.results();
    const std::vector<Point> recorded = std::exchange(results.points, {});
    QTableView& view = *shown.window->findChildren<QTableView*>("points").back();
    const QAbstractItemModel& table = *view.model();
    if (is_sorted) std::ignore = QTest::qWaitFor([&] { return table.rowCount() > 0; });
    for (int column = 0; is_sorted && column < table.columnCount(); ++column)
        if (table.headerData(column, Qt::Horizontal) == "ms") view.sortByColumn(column, Qt::AscendingOrder);
    if (is_sorted && view.horizontalHeader()->sortIndicatorSection() < 0)
        throw std::runtime_error("The table has no times to sort by.");
    const StallMeter stalls;
    shown.bench().sweeper.enqueue([&](const gui::GpuTurn&, const SweepObserver& show) -> Result<Results> {
        show({std::make_shared<const Results>(results)});
        for (std::size_t index = 0; index < count; ++index) {
            Point& point = results.points.emplace_back(recorded[index % recorded.size()]);
            point.same_as.reset();
            point.configuration.defines.push_back({"COPY", std::to_string(index)});
            point.times = summarize({point.times->median_ms * (1 + (static_cast<double>(index) / count))});
            show({.points = {{index, point}}});
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        show({std::make_shared<const Results>(results)});
        return results;
    });
    run_events_until([&] { return !shown.bench().jobs.is_busy() && table.rowCount() == count; }, Seconds(60));
    run_events(1000);
    print(stalls.row(is_sorted ? "the same, sorted by time" : "10,000 points arriving"));
}

}  // namespace

void bench_arriving_points() {
    for (const bool is_sorted : {false, true}) bench_arriving_points(is_sorted);
}

}  // namespace spillway::test
