#include <QAbstractButton>
#include <QDialog>
#include <QTableView>
#include <QTest>

#include "engine/capture/program_run.hpp"
#include "gui/common/qt_text.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/remotes.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class CaptureWindow : public WindowTest {
protected:
    void list_and_click(const fs::path& program) {
        trigger("Capture a program");
        type_into("capture command", gui::qs(program.native()) + " 'two words'");
        wait_until([this] {
            return find<QWidget>("program list").isVisible() &&
                   find<QTableView>("program's kernels").model()->rowCount() == 2;
        });
        EXPECT_THAT(column("program's kernels", "Kernel"), ElementsAre("relax", "tiny"));
        screenshot("program");
        click_row("program's kernels", 0);
    }

    void wait_for_capture() {
        wait_until([this] { return bench().document.name() == "graph.cu"; });
        wait_for_build();
    }

    fs::path kernel_file = scratch.write("graph.cu", graph_kernel);
};

TEST_F(CaptureWindow, OneClickOpensTheKernelReadyToSweep) {
    start({.launch_worker = fake_worker(scratch / "launches")});
    list_and_click(pretend_program(scratch, {.program = "solver", .source = kernel_file}));
    wait_for_capture();
    wait_until([this] { return !bench().tools.gpu_queue().running(); });
    EXPECT_THAT(scratch.read("graph.spillway.toml"), HasSubstr("capture = "));

    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    sweep("none");
    EXPECT_THAT(label("summary"),
                HasSubstr("The captured cubin, with 16 registers, gives the captured output exactly"));
    EXPECT_EQ(label("warning"), "");
    screenshot("captured");
}

TEST_F(CaptureWindow, ARemoteCaptureStaysThereAndAnUnknownSourceIsAskedFor) {
    start({.remote = {.launch_command = fake_worker()}});
    bench().tools.use_remote(remote_in(scratch, {"env", "XDG_DATA_HOME=" + (scratch / "far").string()}));
    list_and_click(pretend_program(scratch));
    wait_until([this] { return label("program status").contains("no line information"); });
    answer_with_file(kernel_file);
    find<QAbstractButton>("choose source").click();
    wait_for_capture();

    const Capture here = must(read_capture(must(bench().document.experiment()).text_of("capture")));
    EXPECT_THAT(here.remote_path, testing::StartsWith((scratch / "far").string()));
    EXPECT_EQ(bench().live.shown().plan->workload.capture.value().path, here.remote_path);
}

TEST_F(CaptureWindow, StoredCapturesAreListedWithTheirSizesAndDeleted) {
    start({.launch_worker = fake_worker()});
    const fs::path folder = must(captures_folder()) / "listed.captures";
    must(make_capture_folder(folder));
    const fs::path file = PretendProgram().record(folder / "1-relax.capture");
    trigger("Stored captures");
    const auto files = column("stored captures", "File");
    const auto row = std::ranges::find(files, "listed.captures/1-relax.capture") - files.begin();
    EXPECT_EQ(column("stored captures", "Size").at(row), format_bytes(fs::file_size(file)));
    click_row("stored captures", static_cast<int>(row));
    screenshot("stored-captures", &find<QDialog>("stored captures dialog"));
    answer({QMessageBox::Yes});
    find<QAbstractButton>("delete capture").click();
    EXPECT_FALSE(is_present(folder));
}

}  // namespace
}  // namespace spillway::test
