// Prints the figures in docs/measuring.md. Each is the median of five runs, but for the stall, which is the worst.

#include <QApplication>
#include <QElapsedTimer>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

#include "engine/base/parallel.hpp"
#include "engine/listing/sass.hpp"
#include "gui/application.hpp"
#include "gui/editor/code_editor.hpp"
#include "gui/main_window.hpp"
#include "tests/support/support.hpp"

namespace {

using namespace spillway;
using namespace spillway::test;

void report(const char* what, const std::function<void()>& work) {
    std::vector<double> samples;
    for (int run = 0; run < 5; ++run) {
        const auto start = Clock::now();
        work();
        samples.push_back(Seconds(Clock::now() - start).count() * 1000);
    }
    std::puts(fmt("{:<58}{:>7.0f} ms", what, summarize(samples)->median_ms).c_str());
}

std::string many_kernels(int count, int lines_each) {
    std::string text;
    for (int i = 0; i < count; ++i) {
        text += fmt("__global__ void k{}(float* p) {{\n", i);
        for (int line = 0; line < lines_each; ++line)
            text += fmt("    p[{0}] = p[{0} + threadIdx.x] * {1};\n", line, i);
        text += "}\n";
    }
    return text;
}

/// The longest that the GUI thread keeps a timer waiting while a large file is opened, typed into and swept.
void report_stall() {
    const gui::Application application(gui::Application::Screen::none);
    const QTemporaryDir settings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
    const Scratch scratch;
    gui::MainWindow window({});
    window.show();
    QTest::qWait(500);

    qint64 worst = 0;
    QElapsedTimer gap;
    QTimer pulse;
    QObject::connect(&pulse, &QTimer::timeout, [&] { worst = std::max(worst, gap.restart()); });
    gap.start();
    pulse.start(1);
    window.open(scratch.write("large.cu", many_kernels(1, 5000)));
    std::ignore = QTest::qWaitFor([&] { return window.bench().live.shown().sass != nullptr; }, 300'000);
    window.bench().sweeper.set_axes({.caps = "32,64"});
    window.bench().sweeper.start();
    for (int key = 0; key < 40; ++key) QTest::keyClick(window.findChild<gui::CodeEditor*>("source"), ' ', {}, 100);
    std::puts(fmt("{:<58}{:>7} ms", "longest stall of the window, 5,000 lines, during a sweep", worst).c_str());
}

}  // namespace

int main() {
    const Job sgemm = job_of_file(sgemm_path());
    const Build build = must(compile_job(pool(), sgemm));
    std::puts(fmt("{}, {} cores", compiler_label(build.compiler, build.compiler_version), core_count()).c_str());
    report("the SGEMM's counts and PTX", [&] { must(compile_job(pool(), sgemm)); });
    report("its SASS, after that", [&] { must(list_sass(pool().toolchain(), build, build.kernels.front())); });
    report("its counts from nvcc", [&] { build_of(sgemm.source.text, {.compiler = Compiler::nvcc}); });
    report("the counts of 200 small kernels in one file", [&] { build_of(many_kernels(200, 2)); });
    const auto sweep = [](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {program_folder() / "spillway", "sweep", sgemm_path()});
        return must(run({arguments}, Seconds(300))).status;
    };
    report("the SGEMM, 16 caps with no launches, whole process", [&] { sweep({"--caps=24:144:8", "--no-launch"}); });
    if (Launcher().gpus()) report("the SGEMM, automatic caps with launches, whole process", [&] { sweep({}); });
    report_stall();
}
