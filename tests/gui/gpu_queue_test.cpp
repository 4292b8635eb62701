#include <QAbstractButton>
#include <QDialog>
#include <QLineEdit>
#include <QMenu>
#include <QTabBar>
#include <QTableView>

#include "tests/support/captures.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

/// Each test starts with a sweep of test.cu whose third point does not end until it is cancelled.
class OneGpuQueue : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        start({.launch_worker = fake_worker(scratch / "launches")});
        open_text(mode_kernel, mode_experiment);
        find<QLineEdit>("caps").setText("none");
        type_into("vary", "MODE=1000,3000,5");
        wait_until([this] { return launches().ends_with("launch 5\n"); });
        launches_of_sweep = launches();
    }

    [[nodiscard]] gui::GpuQueue& queue() const { return bench().tools.gpu_queue(); }
    [[nodiscard]] std::string launches() const { return read_file(scratch / "launches").value_or(""); }
    [[nodiscard]] std::string later_launches() const { return launches().substr(launches_of_sweep.size()); }
    [[nodiscard]] std::string tab(int index) const { return find<QTabBar>("files").tabText(index).toStdString(); }

    [[nodiscard]] std::vector<std::string> listed_jobs() const {
        std::vector<std::string> texts;
        for (const QAction* action : find<QMenu>("gpu jobs").actions()) texts.push_back(action->text().toStdString());
        return texts;
    }
    void cancel_listed_job(int index) const { find<QMenu>("gpu jobs").actions().at(index)->trigger(); }
    void wait_for_empty_queue() const {
        wait_until([this] { return !queue().running(); });
    }

    void open_other(const std::string& name, int mode) {
        scratch.write(name + ".spillway.toml", fmt("args.mode = {}", mode));
        ASSERT_TRUE(window->open(scratch.write(name + ".cu", mode_kernel)));
        wait_for_build();
    }
    void ask_for_sweep() const {
        find<QLineEdit>("caps").setText("none");
        type_into("vary", "");
    }

    /// Runs `script` and then a program with two kernels.
    void ask_for_capture(const std::string& script) {
        const fs::path program =
            scratch.write("observed", fmt("#!/bin/sh\n{}\nexec '{}'\n", script, pretend_program(scratch).native()));
        fs::permissions(program, fs::perms::owner_all);
        trigger("Capture a program");
        type_into("capture command", gui::qs(program.native()));
    }
    [[nodiscard]] std::string log_program() const {
        return fmt("echo program >>'{}'", (scratch / "launches").native());
    }

    std::string launches_of_sweep;
};

TEST_F(OneGpuQueue, ACaptureStartsOnlyAfterTheSweepsWorkerHasGone) {
    // The program counts the workers that have this test's log: its own, and the sweep's if that is still there.
    ask_for_capture(fmt("echo workers $(grep -las '{}/launche[s]' /proc/[0-9]*/cmdline | wc -l) >>'{}'",
                        (scratch / "launches").parent_path().native(), (scratch / "launches").native()));
    EXPECT_EQ(label("capture status"), "Waiting in the GPU queue. Running now: Sweeping (test.cu).");
    EXPECT_THAT(listed_jobs(), ElementsAre("Running: Sweeping (test.cu)", "Waiting: Running the program (observed)"));
    screenshot("queue-capture", &find<QDialog>("capture"));
    EXPECT_EQ(later_launches(), "");

    cancel_listed_job(0);
    wait_for_empty_queue();
    EXPECT_EQ(later_launches(), "workers 1\n");
    EXPECT_THAT(column("program's kernels", "Kernel"), ElementsAre("relax", "tiny"));
    EXPECT_THAT(column("points", "ms"), ElementsAre("1", "3", ""));
}

TEST_F(OneGpuQueue, AWaitingCaptureThatIsStoppedOrClosedNeverRuns) {
    ask_for_capture(log_program());
    find<QAbstractButton>("run program").click();
    EXPECT_THAT(listed_jobs(), ElementsAre("Running: Sweeping (test.cu)"));
    find<QAbstractButton>("run program").click();
    EXPECT_THAT(listed_jobs(), testing::SizeIs(2));
    find<QDialog>("capture").reject();
    EXPECT_THAT(listed_jobs(), ElementsAre("Running: Sweeping (test.cu)"));
    trigger("Sweep");
    wait_for_empty_queue();
    EXPECT_EQ(later_launches(), "");
}

TEST_F(OneGpuQueue, TheWindowClosesWhileACaptureWaits) {
    ask_for_capture(log_program());
    window.reset();
    EXPECT_EQ(later_launches(), "");
}

TEST_F(OneGpuQueue, JobsOfOtherFilesWaitAndRunInOrder) {
    open_other("b", 7000);
    ask_for_sweep();
    EXPECT_EQ(label("waiting"), "Waiting in the GPU queue. Running now: Sweeping (test.cu).");
    screenshot("queue-sweep");
    open_other("c", 8000);
    trigger("Profile this build");
    trigger("Profile this build");
    wait_for_widgets();
    EXPECT_THAT(label("lines note"), HasSubstr("Waiting in the GPU queue"));
    EXPECT_THAT((std::array{tab(0), tab(1), tab(2)}),
                ElementsAre("test.cu \u25B6", "b.cu (waiting)", "c.cu (waiting)"));
    EXPECT_THAT(listed_jobs(),
                ElementsAre("Running: Sweeping (test.cu)", "Waiting: Sweeping (b.cu)", "Waiting: Profiling (c.cu)"));
    EXPECT_THAT(label("gpu queue"), HasSubstr("Waiting: Sweeping (b.cu) and 1 more"));
    screenshot("queue-profile");
    EXPECT_EQ(later_launches(), "");

    window->files().close(window->files().at(0));
    wait_for_empty_queue();
    const std::string later = later_launches();
    ASSERT_THAT(later, AllOf(HasSubstr("launch 7000"), HasSubstr("sample 8000")));
    EXPECT_LT(later.rfind("7000"), later.find("8000"));
    EXPECT_NE(bench().profiler.time(), nullptr);
    EXPECT_EQ(window->files().at(0).store.results()->points.at(0).times->median_ms, 7);
    EXPECT_EQ(label("gpu queue"), "");
}

TEST_F(OneGpuQueue, EveryKindOfJobWaitsAndCanBeCancelledAlone) {
    trigger("Pin this build");
    for (const char* action :
         {"Measure this build", "Time both builds", "Launch once and view the buffers", "Profile this build",
          "Profile all the points", "Add Nsight Compute's counters to the points"})
        trigger(action);
    bench().profiler.measure_ceilings();
    using enum gui::GpuJobKind;
    std::vector<gui::GpuJobKind> kinds;
    for (const gui::QueuedJob& job : queue().waiting()) kinds.push_back(job.kind);
    EXPECT_THAT(
        kinds, ElementsAre(measurement, pair_timing, snapshot, profile, point_profiles, hardware_counters, peak_rates));
    for (int waiting = 7; waiting > 0; --waiting) cancel_listed_job(1);
    wait_for_widgets();
    EXPECT_THAT(listed_jobs(), ElementsAre("Running: Sweeping (test.cu)"));
    EXPECT_TRUE(bench().store.is_sweeping());
    EXPECT_EQ(later_launches(), "");
}

TEST_F(OneGpuQueue, AWaitingSweepThatIsCancelledLeavesTheResultsThatWereShown) {
    ASSERT_TRUE(window->open(test_file("fixtures/results-1.json")));
    wait_for_build();
    const auto shown = bench().store.results();
    const std::string verdict = label("summary");
    ask_for_sweep();
    wait_for_widgets();
    ASSERT_TRUE(bench().jobs.has(gui::GpuJobKind::sweep));
    EXPECT_EQ(label("summary"), verdict);
    trigger("Sweep");
    EXPECT_EQ(label("waiting"), "");
    EXPECT_THAT(listed_jobs(), ElementsAre("Running: Sweeping (test.cu)"));
    EXPECT_EQ(bench().store.results(), shown);
}

TEST_F(OneGpuQueue, ProfilesAskedForDuringASweepGoToItsPoints) {
    trigger("Profile all the points");
    cancel_listed_job(0);
    wait_for_empty_queue();
    const auto& points = bench().store.results()->points;
    EXPECT_NE(points.at(0).profile, nullptr);
    EXPECT_NE(points.at(1).profile, nullptr);
    EXPECT_FALSE(points.at(2).is_pending);
}

TEST_F(OneGpuQueue, AJobDoesNotRunIfAHeaderChangedWhileItWaited) {
    scratch.write("b.cuh", "// mine\n");
    scratch.write("b.spillway.toml", "args.mode = 7000");
    ASSERT_TRUE(window->open(scratch.write("b.cu", fmt("#include \"b.cuh\"\n{}", mode_kernel))));
    wait_for_build();
    ask_for_sweep();
    scratch.write("b.cuh", "// theirs\n");
    cancel_listed_job(0);
    wait_for_empty_queue();
    EXPECT_THAT(label("warning"), HasSubstr("A header changed while the job was waiting"));
    EXPECT_EQ(later_launches(), "");
}

TEST_F(OneGpuQueue, OnlyTheLatestEditIsMeasuredAfterTheWait) {
    ASSERT_TRUE(window->open(scratch.write("b.cu", mode_kernel)));
    must(bench().edit_field({"args.mode", {"7000"}}));
    wait_for_build();
    trigger("Measure after every edit");
    must(bench().edit_field({"args.mode", {"8000"}}));
    wait_for_build();
    EXPECT_THAT(listed_jobs(), ElementsAre("Running: Sweeping (test.cu)", "Waiting: Measuring (b.cu)"));
    cancel_listed_job(0);
    wait_for_empty_queue();
    EXPECT_THAT(later_launches(), Not(HasSubstr("7000")));
    EXPECT_THAT(column("attempts", "ms"), ElementsAre("8"));
}

}  // namespace
}  // namespace spillway::test
