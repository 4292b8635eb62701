#include <QAbstractButton>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QMenu>
#include <QTest>

#include "engine/results/results_file.hpp"
#include "gui/charts/chart_view.hpp"
#include "gui/panels/chart_panel.hpp"
#include "tests/support/remotes.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class RemoteWindow : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        qputenv("XDG_CONFIG_HOME", (scratch / "config").c_str());
    }

    void start_with_no_gpu() {
        start({.launch_worker = {"/usr/bin/env", "CUDA_VISIBLE_DEVICES=", local_worker_command().front()},
               .remote = {.launch_command = fake_worker(scratch / "launches")}});
    }

    [[nodiscard]] std::string chosen() const { return find<QComboBox>("gpu").currentText().toStdString(); }

    void choose(const QString& text) const {
        auto& box = find<QComboBox>("gpu");
        box.setCurrentIndex(box.findText(text, Qt::MatchStartsWith));
        emit box.activated(box.currentIndex());
    }

    [[nodiscard]] std::vector<std::string> legend() const {
        std::vector<std::string> texts;
        for (const auto& entry : chart().legend) texts.push_back(entry.text);
        return texts;
    }

    [[nodiscard]] gui::ChartData chart() const {
        QWidget* view = &find<gui::ChartView>("chart");
        return gui::chart_data(*bench().store.results(), static_cast<gui::ChartPanel*>(view->parentWidget())->axes());
    }
};

TEST_F(RemoteWindow, ARemoteIsAddedChosenAndSweptButNeverConnectedToUnasked) {
    start_with_no_gpu();
    open_text(mode_kernel, mode_experiment);
    choose("Remote GPUs");
    auto& dialog = find<QDialog>("remotes");
    find<QLineEdit>("remote name").setText("a box");
    find<QAbstractButton>("Save remote").click();
    EXPECT_THAT(label("remote message"), HasSubstr("not a valid name"));
    find<QLineEdit>("remote name").setText("gpu-box");
    find<QLineEdit>("remote command").setText(QString::fromStdString(remote_in(scratch).command));
    find<QAbstractButton>("Save remote").click();
    screenshot("remotes", &dialog);
    EXPECT_FALSE(is_file(scratch / "connections"));
    find<QAbstractButton>("Save and use remote").click();
    wait_until([this] { return chosen() == "gpu-box, GPU 0: Test <GPU> & co"; });
    ASSERT_TRUE(QTest::qWaitFor([this] { return window->findChild<QDialog*>("remotes") == nullptr; }));
    window->activateWindow();  // as a window manager does when a dialog closes
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    sweep("none", "MODE=1000,2000");
    EXPECT_THAT(column("points", "ms"), ElementsAre("1", "2"));

    start_with_no_gpu();
    EXPECT_THAT(chosen(), HasSubstr("No GPU"));
    EXPECT_GE(find<QComboBox>("gpu").findText("gpu-box (remote)"), 0);
    EXPECT_EQ(ids_in(scratch / "connections").size(), 1U);
}

TEST_F(RemoteWindow, TheRunMenuChoosesARemote) {
    must(save_remote(remote_in(scratch)));
    start_with_no_gpu();
    emit qobject_cast<QMenu*>(find<QAction>("Remote GPUs").parent())->aboutToShow();
    find<QAction>("box (remote)").trigger();
    wait_until([this] { return chosen() == "box, GPU 0: Test <GPU> & co"; });
}

TEST_F(RemoteWindow, TheQueueAndAFailureShowInline) {
    must(save_remote({"cluster", "sh -c \"echo 'job 7 queued and waiting for resources' >&2; exec sleep 25\""}));
    must(save_remote({"down", "sh -c 'echo No route to host >&2'"}));
    start_with_no_gpu();
    choose("cluster");
    wait_until([this] { return label("connection") == "Waiting in Slurm's queue for cluster\u2026"; });
    EXPECT_EQ(chosen(), "cluster: in Slurm's queue\u2026");
    screenshot("queued");
    choose("down");
    wait_until([this] { return chosen() == "down: not available"; });
    EXPECT_THAT(label("warning"), HasSubstr("No route to host"));
    choose("No GPU");
    EXPECT_EQ(label("warning") + label("connection"), "");
}

TEST_F(RemoteWindow, ALostConnectionKeepsThePointsAndOffersToResume) {
    must(save_remote(remote_in(scratch)));
    start_with_no_gpu();
    open_text(mode_kernel, mode_experiment);
    choose("box");
    wait_until([this] { return bench().live.gpu().has_value(); });
    find<QLineEdit>("caps").setText("none");
    type_into("vary", "MODE=1000,3000,5");
    const auto hangs = [this](std::ptrdiff_t times) {
        wait_until([&] {
            return std::ranges::count(split(read_file(scratch / "launches").value_or(""), '\n'), "launch 5") == times;
        });
    };
    hangs(1);
    kill(ids_in(scratch / "connections").front(), SIGKILL);
    wait_until([this] { return !bench().jobs.is_busy(); });
    EXPECT_THAT(label("warning"), HasSubstr("The connection to box was lost."));
    EXPECT_THAT(column("points", "ms"), ElementsAre("1", "3", ""));
    screenshot("lost");

    ASSERT_TRUE(find<QAbstractButton>("Resume the sweep").isVisible());
    find<QAbstractButton>("Resume the sweep").click();
    hangs(2);
    EXPECT_EQ(launches_in(scratch.read("launches")),
              "prepare; launch 1000; launch 3000; launch 5; prepare; launch 1000; launch 5; ");
    trigger("Sweep");
    wait_until([this] { return !bench().jobs.is_busy(); });
    EXPECT_THAT(column("points", "ms"), ElementsAre("1", "3", ""));
}

TEST_F(RemoteWindow, RunsFromSeveralGpusShareAChart) {
    start_with_no_gpu();
    const fs::path other = test_file("fixtures/results-1.json");
    ASSERT_TRUE(window->open(sgemm_path().parent_path() / "results.json"));
    wait_for_build();
    const std::size_t own = chart().panels.at(0).marks.size();
    const std::size_t added = gui::chart_data(must(read_results(other))).panels.at(0).marks.size();
    answer_with_file(other);
    trigger("Overlay results files");
    EXPECT_THAT(legend(), AllOf(Contains("NVIDIA H200"), Contains(HasSubstr("NVIDIA H100"))));
    EXPECT_THAT(chart().footer, AllOf(HasSubstr("H200"), HasSubstr("H100")));
    EXPECT_EQ(chart().panels.at(0).marks.size(), own + added);
    EXPECT_EQ(chart().panels.at(0).marks.back().point, std::nullopt);
    screenshot("overlay");
    trigger("Clear the overlays");
    trigger("Keep this run on the chart");
    EXPECT_EQ(chart().panels.at(0).marks.size(), own);
    ASSERT_TRUE(window->open(other));
    EXPECT_EQ(chart().panels.at(0).marks.size(), own + added);
}

TEST_F(RemoteWindow, RunsWithNoRateInCommonAreComparedByTime) {
    const auto recorded = [](const char* sample) {
        return must(read_results(sample_path(sample).parent_path() / "results.json"));
    };
    const gui::ChartData both =
        gui::chart_data(recorded("inlining"), {.overlays = {std::make_shared<const Results>(recorded("sgemm"))}});
    EXPECT_THAT(both.title, HasSubstr(", sgemm: time against"));
    for (const auto& entry : both.legend) EXPECT_THAT(entry.text, Not(HasSubstr("no such values")));
}

}  // namespace
}  // namespace spillway::test
