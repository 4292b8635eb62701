#include <QAbstractButton>
#include <QApplication>
#include <QLineEdit>
#include <QMimeData>
#include <QProcess>
#include <QSpinBox>
#include <QTabBar>
#include <QTableView>
#include <fstream>

#include <sys/fsuid.h>
#include <sys/resource.h>
#include <unistd.h>

#include "engine/results/results_file.hpp"
#include "gui/session/session_store.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class Files : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        restart();
    }
    void restart() { start({.launch_worker = fake_worker(scratch / "launches")}); }

    [[nodiscard]] std::vector<std::string> tabs() const {
        std::vector<std::string> texts;
        const auto& bar = find<QTabBar>("files");
        texts.reserve(bar.count());
        for (int index = 0; index < bar.count(); ++index) texts.push_back(bar.tabText(index).toStdString());
        return texts;
    }
    void open(const std::string& name, const std::string& text) {
        ASSERT_TRUE(window->open(scratch.write(name, text)));
    }
    [[nodiscard]] std::string experiment() const { return gui::text_of(bench().document.experiment_text()); }
    [[nodiscard]] std::string launches() const { return read_file(scratch / "launches").value_or(""); }

    /// Two points finish, and the third hangs.
    void start_a_sweep_that_hangs() const {
        find<QLineEdit>("caps").setText("none");
        type_into("vary", "MODE=1000,3000,5");
        wait_until([this] { return launches().contains("launch 5"); });
    }

    /// The files in all the sessions on disk.
    static gui::Session kept() {
        gui::Session all;
        std::error_code error;
        for (const auto& entry : fs::directory_iterator(gui::sessions_folder(), error))
            for (const auto& file :
                 read_file(entry.path() / "session.json").and_then(gui::parse_session).value_or(gui::Session()))
                all.push_back(file);
        return all;
    }
};

TEST_F(Files, EachTabKeepsItsTextUndoCursorAndChoices) {
    scratch.write("a.spillway.toml", "launch.block = 64\n");
    open("a.cu", "// a\n__global__ void a() {}\n");
    editor().go_to(2);
    type("/**/");
    find<QSpinBox>("cap").setValue(40);
    open("b.cu", "__global__ void b() {}\n");
    EXPECT_THAT(tabs(), ElementsAre("a.cu*", "b.cu"));
    EXPECT_EQ(experiment(), "");
    EXPECT_FALSE(window->isWindowModified());
    EXPECT_EQ(find<QSpinBox>("cap").text(), "none");

    press(Qt::Key_Tab, Qt::ControlModifier);
    EXPECT_EQ(experiment(), "launch.block = 64\n");
    EXPECT_EQ(find<QSpinBox>("cap").value(), 40);
    EXPECT_EQ(editor().textCursor().position(), 9);
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(source(), "// a\n__global__ void a() {}\n");

    fs::create_symlink(scratch / "b.cu", scratch / "link.cu");
    ASSERT_TRUE(window->open(scratch / "link.cu"));
    EXPECT_EQ(find<QTabBar>("files").currentIndex(), 1);
    open("other/b.cu", "");
    EXPECT_EQ(tabs().back(), "b.cu (other)");
    for (int i = 0; i < 2; ++i) press(Qt::Key_W, Qt::ControlModifier);
    EXPECT_THAT(tabs(), ElementsAre("a.cu"));
    press(Qt::Key_W, Qt::ControlModifier);
    EXPECT_THAT(tabs(), ElementsAre("untitled.cu"));
}

TEST_F(Files, SeveralOpenAtOnceAndABadOneIsNamed) {
    QMimeData dropped;
    QList<QUrl> addresses;
    for (const fs::path& path : {scratch.write("a.cu", "a"), scratch / "gone.cu", scratch.write("b.cu", "b")})
        addresses << QUrl::fromLocalFile(gui::qs(path.native()));
    dropped.setUrls(addresses);
    QDragEnterEvent enter({9, 9}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QDropEvent drop({9, 9}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QApplication::sendEvent(window.get(), &enter);
    QApplication::sendEvent(window.get(), &drop);
    wait_until([this] { return source() == "b"; });
    EXPECT_THAT(label("notice"), HasSubstr("gone.cu"));

    scratch.write("c.cu", "c");
    scratch.write("d.cu", "d");
    answer_with_file(R"("c.cu" "d.cu")");
    trigger("Open");
    EXPECT_THAT(tabs(), ElementsAre("a.cu", "b.cu", "c.cu", "d.cu"));
    find<QTabBar>("files").moveTab(3, 0);
    EXPECT_THAT(tabs(), ElementsAre("d.cu", "a.cu", "b.cu", "c.cu"));
    EXPECT_EQ(source(), "d");
}

TEST_F(Files, QuittingAsksAboutEachAndARestartReopensThem) {
    window->begin({scratch.write("a.cu", "a"), scratch.write("b.cu", "b\nb")});
    editor().go_to(2);
    type("given up ");
    trigger("New");
    type("given up");
    ASSERT_TRUE(window->open(scratch / "a.cu"));
    type("kept ");
    ASSERT_TRUE(window->open(scratch / "b.cu"));
    answer({QMessageBox::Save, QMessageBox::Discard, QMessageBox::Cancel});
    EXPECT_FALSE(window->close());
    EXPECT_THAT(tabs(), ElementsAre("a.cu", "b.cu*", "untitled.cu*"));
    ASSERT_TRUE(window->open(scratch / "b.cu"));
    answer({QMessageBox::Discard, QMessageBox::Discard});
    ASSERT_TRUE(window->close());

    restart();
    window->begin();
    EXPECT_THAT(tabs(), ElementsAre("a.cu", "b.cu"));
    EXPECT_EQ(source(), "b\nb");
    EXPECT_EQ(editor().current_line(), 2);
    EXPECT_EQ(scratch.read("a.cu"), "kept a");
}

TEST_F(Files, ASweepGoesOnBehindAnotherTabAndKeepsToItsOwn) {
    open_text(mode_kernel, mode_experiment);
    const gui::FileJobs& first = bench().jobs;
    find<QLineEdit>("caps").setText("none");
    type_into("vary", "MODE=1000,3000");
    trigger("New");
    EXPECT_THAT(tabs(), ElementsAre("test.cu \u25B6", "untitled.cu"));
    wait_until([&] { return !first.is_busy(); });
    EXPECT_EQ(bench().store.results(), nullptr);
    EXPECT_EQ(find<QTableView>("points").model()->rowCount(), 0);
    trigger("Previous file");
    wait_for_build();
    EXPECT_THAT(column("points", "ms"), ElementsAre("1", "3"));

    start_a_sweep_that_hangs();
    answer({QMessageBox::Cancel});
    trigger("Close");
    EXPECT_TRUE(first.is_busy());
    answer({QMessageBox::Yes});
    trigger("Close");
    EXPECT_THAT(tabs(), ElementsAre("untitled.cu"));
}

TEST_F(Files, TheBaselineGoesAlongToAnotherFile) {
    open_text("__global__ void k() {}");
    trigger("Pin this build");
    open("b.cu", "__global__ void k() { __syncthreads(); }");
    trigger("Differences");
    wait_until([this] { return label("changes").contains("Mix: BAR +1"); });
    EXPECT_THAT(label("compared"), HasSubstr("test.cu"));
    EXPECT_GE(editor().viewport()->width() / editor().fontMetrics().horizontalAdvance('0'), 50);
}

TEST_F(Files, AChangeOnDiskReloadsInOneStepAndKeepsTheCursor) {
    open("a.cu", "one\ntwo\nthree\n");
    editor().go_to(2, 3);
    for (const char* end : {"3", "III"}) {  // renamed over it, twice
        const std::string text = fmt("{0}\n1\ntwo\n{0}\n", end);
        scratch.write("a.cu", text);
        wait_until([&] { return source() == text; });
        EXPECT_EQ(std::pair(editor().current_line(), editor().textCursor().positionInBlock()), std::pair(3, 2));
    }
    std::ofstream(scratch / "a.cu") << "in place";
    wait_until([this] { return source() == "in place"; });
    EXPECT_FALSE(window->isWindowModified());
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(source(), "III\n1\ntwo\nIII\n");
    EXPECT_TRUE(window->isWindowModified());

    scratch.write("a.spillway.toml", "# new\n");
    wait_until([this] { return experiment() == "# new\n"; });
    fs::remove(scratch / "a.spillway.toml");
    wait_until([this] { return experiment().empty(); });
    bench().document.experiment_text().undo();
    EXPECT_EQ(experiment(), "# new\n");
}

TEST_F(Files, EditsOnBothSidesAskInlineAndUndoGivesTheOtherSide) {
    open("a.cu", "old");
    type("mine ");
    scratch.write("a.cu", "theirs");
    wait_until([this] { return label("disk").contains("Another program has changed a.cu"); });
    EXPECT_THAT(tabs(), ElementsAre("a.cu* !"));
    screenshot("conflict");
    find<QAbstractButton>("Keep mine").click();
    EXPECT_EQ(source() + label("disk"), "mine old");
    EXPECT_TRUE(window->isWindowModified());
    trigger("Save");
    EXPECT_EQ(scratch.read("a.cu"), "mine old");
    editor().undo();
    EXPECT_EQ(source(), "theirs");

    scratch.write("a.cu", "theirs again");
    wait_until([this] { return !label("disk").empty(); });
    press(Qt::Key_R, Qt::ControlModifier);
    EXPECT_EQ(source(), "theirs again");
    EXPECT_FALSE(window->isWindowModified());
    editor().undo();
    EXPECT_EQ(source(), "theirs");
}

TEST_F(Files, TheFormDoesNotWriteOverAnotherProgramsExperiment) {
    open("a.cu", "");
    gui::replace_text(bench().document.experiment_text(), "# mine\n");
    scratch.write("a.spillway.toml", "# theirs\n");
    must(bench().edit_field({"launch.block", {"64"}}));
    EXPECT_EQ(scratch.read("a.spillway.toml"), "# theirs\n");
    EXPECT_THAT(label("disk"), HasSubstr("a.spillway.toml"));
}

TEST_F(Files, ADeletedSourceStaysUnsavedUntilItIsBack) {
    scratch.write("in/a.spillway.toml", "# launch\n");
    open("in/a.cu", "text");
    fs::remove_all(scratch / "in");
    wait_until([this] { return label("disk").contains("deleted"); });
    EXPECT_TRUE(window->isWindowModified());
    fs::create_directory(scratch / "in");
    trigger("Save");
    EXPECT_EQ(scratch.read("in/a.cu") + scratch.read("in/a.spillway.toml") + label("disk"), "text# launch\n");

    fs::remove(scratch / "in/a.cu");
    wait_until([this] { return window->isWindowModified(); });
    scratch.write("in/a.cu", "back");
    wait_until([this] { return source() == "back" && !window->isWindowModified(); });
    scratch.write("in/a.cu", std::string("ab\0\0", 4));
    wait_until([this] { return label("disk").contains("not text"); });
    EXPECT_EQ(source(), "back");
}

TEST_F(Files, AHeaderThatAppearsOrComesBackCompilesAgain) {
    scratch.write("test.spillway.toml", "compile.compiler = 'nvrtc'");
    open_text("#include \"size.cuh\"\n__global__ void k() { __shared__ volatile int s[N]; s[threadIdx.x] = 1; }");
    for (const int size : {8, 16}) {
        scratch.write("size.cuh", fmt("#define N {}", size));
        wait_until([&] { return label("Shared memory").starts_with(fmt("Shared memory {} B", 4 * size)); });
        fs::remove(scratch / "size.cuh");
        wait_until([this] { return !label("stale").empty(); });
    }
}

TEST_F(Files, AChangedHeaderPutsTheSweepAndItsTimesOutOfDate) {
    scratch.write("size.cuh", "#define N 8");
    open_text("#include \"size.cuh\"\n__global__ void k(int mode) { __shared__ volatile int s[N]; s[mode] = 1; }",
              "args.mode = 0");
    sweep("32,none");
    const auto is_timed = [this] {
        return point_for(must(parse_results(to_json(*bench().store.results()))), {}, bench().live.shown()) != nullptr;
    };
    EXPECT_TRUE(is_timed());
    EXPECT_THAT(label("warning"), Not(HasSubstr("Out of date")));

    scratch.write("size.cuh", "#define N 16");
    wait_until([this] { return label("Shared memory").starts_with("Shared memory 64 B"); });
    EXPECT_FALSE(is_timed());
    EXPECT_THAT(label("warning"), HasSubstr("Out of date: a header has changed"));
    bench().store.pick(0);
    wait_for_build();
    EXPECT_THAT(label("Shared memory"), testing::StartsWith("Shared memory (stale) 32 B"));
    EXPECT_THAT(label("stale"), HasSubstr("a header has changed"));
}

TEST_F(Files, ResultsThatOpenOnASweptBlockShowTheDocumentsLaunch) {
    ASSERT_TRUE(window->open(sample_path("field-update").parent_path() / "blocks.json"));
    wait_until([this] { return std::ranges::contains(bench().fields(), "launch.block", &Field::key); });
    const auto fields = bench().fields();
    EXPECT_NE(std::ranges::find(fields, "launch.block", &Field::key)->text,
              to_string(bench().live.shown_configuration().block.value()));
}

TEST_F(Files, AReloadLaunchesNothingThoughSweepsRepeat) {
    open_text(mode_kernel, "args.mode = 0");
    trigger("Repeat after each edit");
    for (const auto& [name, text] :
         {std::pair{"test.cu", std::string(mode_kernel) + "// theirs"}, {"test.spillway.toml", "args.mode = 7"}}) {
        sweep("none");
        const std::string before = launches();
        scratch.write(name, text);
        wait_until([&] { return source() == text || experiment() == text; });
        wait_for_build();
        EXPECT_FALSE(bench().jobs.is_busy());
        EXPECT_EQ(launches(), before);
    }
}

TEST_F(Files, AFullDiskOrAReadOnlyFolderLeavesTheOldFileAndTheMark) {
    open("in/a.cu", "old");
    type("longer than the disk ");
    const auto expect_refusal = [this](const char* cause) {
        EXPECT_THAT(label("notice"), AllOf(HasSubstr("Cannot write"), HasSubstr(cause)));
        EXPECT_EQ(scratch.read("in/a.cu"), "old");
        EXPECT_THAT(tabs(), ElementsAre("a.cu*"));
        EXPECT_EQ(std::distance(fs::directory_iterator(scratch / "in"), {}), 1);
    };
    {  // A limit on a file's size stops a write part of the way, as a full disk does.
        rlimit usual{};
        getrlimit(RLIMIT_FSIZE, &usual);
        const rlimit tight{8, usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &tight);
        trigger("Save");
        setrlimit(RLIMIT_FSIZE, &usual);
    }
    expect_refusal("File too large");

    fs::permissions(scratch / "", fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
    fs::permissions(scratch / "in/a.cu", fs::perms::others_read, fs::perm_options::add);
    fs::permissions(scratch / "in", static_cast<fs::perms>(0555));
    if (getuid() == 0) setfsuid(65534);  // root may write anywhere
    trigger("Save");
    setfsuid(getuid());
    fs::permissions(scratch / "in", fs::perms::owner_all);
    expect_refusal("Permission denied");
}

// The test starts itself again as a child, which does the work and is killed.
TEST_F(Files, UnsavedTextAndFinishedPointsComeBackAfterAKill) {
    if (const auto folder = environment_variable("SPILLWAY_WORK_UNTIL_KILLED")) {
        qputenv("XDG_STATE_HOME", (*folder + "/state").c_str());
        window->begin({sample_path("inlining")});
        type("// sample\n");
        trigger("New");
        type("untitled");
        ASSERT_TRUE(window->open(*folder + "/a.cu"));
        type("// source\n");
        gui::replace_text(bench().document.experiment_text(), mode_experiment);
        wait_for_build();
        start_a_sweep_that_hangs();
        wait_until([] {
            return std::ranges::any_of(fs::recursive_directory_iterator(gui::sessions_folder()), [](const auto& entry) {
                const auto results = read_results(entry.path());
                return results && results->points.at(1).times && entry.path().filename() == kept().back().results_name;
            });
        });
        must(write_file(*folder + "/ready", ""));
        wait_until([] { return false; });
    }
    scratch.write("a.cu", mode_kernel);
    QProcess child;
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"SPILLWAY_WORK_UNTIL_KILLED", "TMPDIR"})
        variables.insert(name, gui::qs((scratch / "").parent_path().native()));
    child.setProcessEnvironment(variables);
    child.start(QApplication::applicationFilePath(), {"--gtest_filter=Files.*AfterAKill"});
    wait_until([&] { return is_file(scratch / "ready") || child.state() == QProcess::NotRunning; });
    ASSERT_EQ(child.state(), QProcess::Running) << child.readAll().toStdString();

    window->begin({scratch.write("second.cu", "")});  // a second copy leaves the first one's work alone
    EXPECT_THAT(tabs(), ElementsAre("second.cu"));
    trigger("Close");
    child.kill();
    ASSERT_TRUE(child.waitForFinished());

    restart();
    window->begin();
    wait_for_build();
    EXPECT_THAT(tabs(), ElementsAre("inlining.cu*", "untitled.cu*", "a.cu*"));
    EXPECT_EQ(source(), std::string("// source\n") + mode_kernel);
    EXPECT_EQ(experiment(), mode_experiment);
    EXPECT_THAT(column("points", "ms"), ElementsAre("1", "3", ""));
    EXPECT_TRUE(bench().sweeper.can_resume());
    screenshot("recovered");
    editor().undo();
    EXPECT_EQ(source(), mode_kernel);
    EXPECT_EQ(window->files().at(0).document.source().text, "// sample\n" + must(read_file(sample_path("inlining"))));
    EXPECT_EQ(window->files().at(1).document.source().text, "untitled");
    EXPECT_EQ(launches() + scratch.read("a.cu"), mode_kernel);
}

TEST_F(Files, TwoWindowsEditsOfOneFileBothComeBack) {
    const fs::path file = scratch.write("a.cu", "old");
    window->begin({file});
    type("first ");
    auto first = std::move(window);
    restart();
    window->begin({file});
    type("second ");
    first.reset();
    scratch.write("a.cu", "changed since");

    restart();
    window->begin();
    EXPECT_THAT(tabs(), ElementsAre(testing::EndsWith("* !"), "a.cu (copy)*"));
    EXPECT_THAT(
        (std::array{window->files().at(0).document.source().text, window->files().at(1).document.source().text}),
        testing::UnorderedElementsAre("first old", "second old"));
    wait_until([] { return std::distance(fs::directory_iterator(gui::sessions_folder()), {}) == 2; });  // with its lock
    EXPECT_EQ(kept().size(), 2U);
}

TEST_F(Files, TheFirstReleasesSessionComesBackAndANewerOneIsLeftAlone) {
    for (const auto& [name, fixture] :
         {std::pair{"session.json", "session-1.json"}, {"results-1.json", "results-1.json"}})
        scratch.write(fmt("state/spillway/sessions/old/{}", name), must(read_file(test_file("fixtures") / fixture)));
    const fs::path newer = scratch.write("state/spillway/sessions/new/session.json", R"({"format": 2})");
    window->begin();
    EXPECT_THAT(tabs(), ElementsAre("scale.cu* !", "sgemm.cu* !"));  // their folder is not on this machine
    EXPECT_THAT(source(), HasSubstr("*p *= 3;"));
    EXPECT_EQ(experiment(), "launch.block = 64\n");
    EXPECT_EQ(editor().current_line(), 2);
    EXPECT_EQ(find<QLineEdit>("caps").text() + find<QLineEdit>("blocks").text() + find<QLineEdit>("vary").text(),
              "32,none128N=1,2");
    EXPECT_EQ(window->files().at(1).store.results()->points.size(), 10U);
    EXPECT_THAT(label("notice"), HasSubstr("It has format 2"));
    wait_until([this] { return !is_folder(scratch / "state/spillway/sessions/old"); });
    EXPECT_TRUE(is_file(newer));
}

TEST_F(Files, AStateFolderThatCannotBeWrittenIsReported) {
    scratch.write("state", "a file in the folder's place");
    window->begin({scratch.write("a.cu", "")});
    wait_until([this] { return !label("notice").empty(); });
    EXPECT_THAT(label("notice"), AllOf(HasSubstr("after a crash"), HasSubstr("XDG_STATE_HOME")));
}

}  // namespace
}  // namespace spillway::test
