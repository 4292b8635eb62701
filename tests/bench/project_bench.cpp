#include <QAbstractButton>
#include <QHeaderView>
#include <QLineEdit>
#include <QScrollBar>
#include <QTest>
#include <QTreeView>

#include <sys/resource.h>

#include "gui/session/project_browser.hpp"
#include "gui/window/main_window.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/stall_meter.hpp"

namespace spillway::test {
namespace {

/// With its output in a file, as a pipe would add the reader's time.
double milliseconds_to_run(const Scratch& scratch, const std::string& cache, std::vector<std::string> command) {
    command.insert(command.begin(), {"sh", "-c", R"(exec "$@" >"$0")", scratch / "output", "env",
                                     "SPILLWAY_CACHE=" + (scratch / cache).string()});
    return milliseconds_of([&] { output_of(command); });
}

double median_of_five(const std::function<double(int)>& measure) {
    std::vector<double> samples(5);
    for (int run = 0; double& sample : samples) sample = measure(run++);
    return median_of(samples);
}

void bench_browser(const fs::path& library) {
    auto* window = new gui::MainWindow({});
    window->resize(1400, 900);
    window->show();
    window->open(library);
    QTest::qWait(100);
    const StallMeter stalls;
    const gui::ProjectBrowser& browser = *window->project();
    if (!QTest::qWaitFor([&] { return browser.rows() != nullptr; }, 300'000))
        throw std::runtime_error(browser.problem());
    auto& tree = *window->findChild<QTreeView*>("kernels");
    for (int grouping = 0; grouping < 2; ++grouping) {
        for (int column = 0; column < 4; ++column) {
            tree.header()->setSortIndicator(column, Qt::DescendingOrder);
            QTest::qWait(400);
            tree.expand(tree.model()->index(0, 0));
            for (int step = 0; step < 10; ++step) {
                tree.verticalScrollBar()->setValue(step * tree.verticalScrollBar()->maximum() / 10);
                QTest::qWait(20);
            }
        }
        auto* words = window->findChild<QLineEdit*>("kernel filter");
        QTest::keyClicks(words, "kernel", {}, 150);
        words->clear();
        window->findChild<QAbstractButton*>("group instances")->click();
    }
    print(stalls.row(
        fmt("browsing {} kernels", format_number(static_cast<double>(browser.rows()->project->kernel_count())))));
    delete window;
}

}  // namespace

void bench_library(const fs::path& library) {
    const Scratch scratch;
    const std::vector<std::string> inspect{program_folder() / "spillway", "inspect", library, "--arch=sm_90", "--json"};
    const double first =
        median_of_five([&](int run) { return milliseconds_to_run(scratch, std::to_string(run), inspect); });
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    const double cached = median_of_five([&](int) { return milliseconds_to_run(scratch, "0", inspect); });
    const double peer = median_of_five([&](int) {
        return milliseconds_to_run(scratch, "0", {pool().toolchain().cuobjdump, "-res-usage", "-arch=sm_90", library});
    });
    print({"a library's kernels for sm_90, as JSON", fmt("{:.0f} ms", first),
           fmt("cuobjdump -res-usage: {:.0f} ms", peer), fmt("{:.2f}x", first / peer), "1.5x", first <= 1.5 * peer});
    print({"the same, from the cache", fmt("{:.0f} ms", cached), "", "", "300 ms", cached <= 300});
    print({"the memory of its largest process", fmt("{} MB", usage.ru_maxrss / 1000), "", "", "1 GB",
           usage.ru_maxrss < 1'000'000});
    bench_browser(library);
}

void bench_project(const fs::path& project) {
    const Scratch scratch;
    const std::vector<std::string> check{program_folder() / "spillway", "check", project, "--max-regs=255"};
    const double first = milliseconds_to_run(scratch, "cache", check);
    const double again = median_of_five([&](int) { return milliseconds_to_run(scratch, "cache", check); });
    const std::string output = scratch.read("output");
    print({fmt("nothing changed: {}", before(after(output.substr(output.rfind("The check")), "("), ")")),
           fmt("{:.0f} ms", again), fmt("the first check: {:.0f} s", first / 1000), "", "1 s for 100 files",
           again < 1000});
}

}  // namespace spillway::test
