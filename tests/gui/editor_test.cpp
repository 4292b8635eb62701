#include <QAbstractButton>
#include <QApplication>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QSettings>
#include <QTextBlock>

#include "gui/common/qt_text.hpp"
#include "gui/editor/source_pane.hpp"
#include "gui/editor/source_panes.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

using namespace std::string_literals;

class Editor : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        start();
    }
};

TEST_F(Editor, IndentsAndCommentsAsItGoes) {
    type("void f() {\nif (x) {\ny();\n}\n}");
    const std::string typed = "void f() {\n    if (x) {\n        y();\n    }\n}";
    EXPECT_EQ(source(), typed);
    editor().go_to(2);
    press(Qt::Key_Down, Qt::ShiftModifier);
    press(Qt::Key_Down, Qt::ShiftModifier);
    press(Qt::Key_Slash, Qt::ControlModifier);
    EXPECT_EQ(source(), "void f() {\n    // if (x) {\n    //     y();\n    }\n}");
    press(Qt::Key_Slash, Qt::ControlModifier);
    press(Qt::Key_Backtab);
    EXPECT_EQ(source(), "void f() {\nif (x) {\n    y();\n    }\n}");
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(source(), typed);
}

TEST_F(Editor, MatchesBracketsOutsideCommentsAndStrings) {
    type("f(\")\" /* ) */, g(1))");
    std::vector<int> marked;
    for (const auto& selection : editor().extraSelections()) marked.push_back(selection.cursor.selectionStart());
    EXPECT_THAT(marked, ElementsAre(19, 1));
}

TEST_F(Editor, ColoursCudaAndFollowsAnOpenedComment) {
    if (!gui::has_highlighting()) GTEST_SKIP() << "This build has no KSyntaxHighlighting.";
    open_text("\n__global__ void k(float4* p) {}\n");
    const auto ranges = [this] { return editor().document()->findBlockByNumber(1).layout()->formats(); };
    const auto is_coloured = [&](int start, int length) {
        return std::ranges::any_of(ranges(),
                                   [&](const auto& range) { return range.start == start && range.length == length; });
    };
    EXPECT_TRUE(is_coloured(0, 10) && is_coloured(18, 6));
    EXPECT_FALSE(window->isWindowModified());
    editor().go_to(1);
    type("/*");
    wait_until([&] { return is_coloured(0, 31); });
    EXPECT_THAT(gui::highlight_line("@P0 FFMA R4, R0, R0, 2", gui::Language::sass), testing::SizeIs(testing::Ge(6)));
    EXPECT_THAT(gui::highlight_line("ld.global.f32 %f1, [%rd2+4];", gui::Language::ptx),
                testing::SizeIs(testing::Ge(5)));
}

TEST_F(Editor, FindsAndReplaces) {
    type("a ab A a");
    press(Qt::Key_H, Qt::ControlModifier);
    type("AB");
    EXPECT_EQ(editor().textCursor().selectionStart(), 2);  // round from the end
    find<QLineEdit>("find").setText("a");
    press(Qt::Key_Tab);
    type("aa");
    find<QAbstractButton>("Replace all").click();
    EXPECT_EQ(source(), "aa aab aa aa");
    press(Qt::Key_Escape);
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(source(), "a ab A a");
}

TEST_F(Editor, SavingKeepsTheEncodingAndTheLineEnds) {
    open_text("// caf\xE9\xA0\r\n");
    type("x\n");
    EXPECT_TRUE(window->isWindowModified());
    press(Qt::Key_S, Qt::ControlModifier);
    EXPECT_EQ(scratch.read("test.cu"), "x\r\n// caf\xE9\xA0\r\n");
    EXPECT_FALSE(window->isWindowModified());
    EXPECT_FALSE(fs::exists(scratch / "test.spillway.toml"));

    editor().insertPlainText("\u03BB");
    answer({QMessageBox::Yes});
    trigger("Save");
    EXPECT_EQ(scratch.read("test.cu"), "x\r\n\u03BB// caf\u00E9\u00A0\r\n");
}

TEST_F(Editor, AsksBeforeLosingChanges) {
    open_text("old");
    type("new ");
    answer({QMessageBox::Cancel});
    EXPECT_FALSE(window->close());
    answer({QMessageBox::Cancel});
    trigger("Close");
    EXPECT_EQ(source(), "new old");
    answer({QMessageBox::Save});
    trigger("Close");
    EXPECT_EQ(source(), "");
    EXPECT_EQ(scratch.read("test.cu"), "new old");
}

TEST_F(Editor, AsksBeforeOverwritingAnotherProgramsChanges) {
    open_text("old");
    type("mine ");
    scratch.write("test.cu", "theirs");
    answer({QMessageBox::Cancel});
    trigger("Save");
    EXPECT_EQ(scratch.read("test.cu"), "theirs");
    answer({QMessageBox::Yes});
    trigger("Save");
    EXPECT_EQ(scratch.read("test.cu"), "mine old");
}

TEST_F(Editor, AFailedOpenOrSaveLosesNothing) {
    ASSERT_TRUE(window->open(scratch.write("gone/a.cu", "text")));
    EXPECT_FALSE(window->open(scratch.write("binary.cu", "ab\0\0"s)));
    EXPECT_THAT(label("notice"), HasSubstr("not text"));
    fs::remove_all(scratch / "gone");
    type("more ");
    trigger("Save");
    EXPECT_THAT(label("notice"), HasSubstr("Cannot write"));
    EXPECT_EQ(source(), "more text");
    EXPECT_TRUE(window->isWindowModified());
}

TEST_F(Editor, ASampleIsSavedAsACopyWithItsExperiment) {
    const std::string installed = must(read_file(sgemm_path()));
    window->open(sgemm_path());
    type("// mine\n");
    answer_with_file(scratch / "mine.cu");
    trigger("Save");
    EXPECT_EQ(scratch.read("mine.cu"), "// mine\n" + installed);
    EXPECT_EQ(scratch.read("mine.spillway.toml"), must(read_file(experiment_path(sgemm_path()))));
    EXPECT_EQ(must(read_file(sgemm_path())), installed);
}

TEST_F(Editor, OpensDroppedAndRecentFiles) {
    open_text("first");
    QMimeData dropped;
    dropped.setUrls({QUrl::fromLocalFile(gui::qs(scratch.write("second.cu", "second").native()))});
    QDragEnterEvent enter({9, 9}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QDropEvent drop({9, 9}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QApplication::sendEvent(editor().viewport(), &enter);
    QApplication::sendEvent(editor().viewport(), &drop);
    wait_until([this] { return source() == "second"; });

    auto& recent = find<QMenu>("recent");
    emit recent.aboutToShow();
    recent.actions().at(1)->trigger();
    EXPECT_EQ(source(), "first");
}

TEST_F(Editor, ZoomThemeAndLayoutOutliveTheWindow) {
    const double size = editor().font().pointSizeF();
    press(Qt::Key_Equal, Qt::ControlModifier);
    trigger("Dark");
    trigger("Show Attempts");
    trigger("Make the editor wider");
    ASSERT_TRUE(window->close());
    gui::apply_theme(gui::Theme::light);
    start();
    EXPECT_EQ(editor().font().pointSizeF(), size + 1);
    EXPECT_TRUE(gui::colours().is_dark);
    EXPECT_TRUE(find<QWidget>("attempts note").isVisible());
    EXPECT_NEAR(editor().width() / static_cast<double>(window->width()), 0.47, 0.01);
}

TEST_F(Editor, SettingsWithWorkspacesStillApply) {
    window.reset();
    scratch.write("old/spillway/spillway.conf", must(read_file(test_file("fixtures/settings-2.conf"))));
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, gui::qs((scratch / "old").native()));
    gui::WindowLayout layout = gui::read_layout(QSettings());
    EXPECT_EQ(layout.workspace, gui::Workspace::profile);
    const gui::WorkspaceLayout& own = layout.in(gui::Workspace::profile);
    EXPECT_EQ(std::tuple(own.editor_share, own.left.front, own.left.is_folded, own.right.front, own.right.share),
              std::tuple(0.3, gui::PanelId::log, false, gui::PanelId::stalls, 0.25));
}

TEST_F(Editor, CompletesBuiltInsAndTheFilesOwnNames) {
    open_text("__global__ void k(float* results) {\n\n}\n");
    editor().go_to(2);
    type("res");
    press(Qt::Key_Tab);
    type("[threadI");
    press(Qt::Key_Tab);
    type(".x] = war\n");
    EXPECT_THAT(source(), HasSubstr("\nresults[threadIdx.x] = war\n"));

    editor().go_to(2);
    type("two_");  // inside a name, whose own end would be inserted again
    press(Qt::Key_Tab);
    EXPECT_THAT(source(), Not(HasSubstr("resultsresults")));
}

TEST_F(Editor, GoesToAnIncludedFile) {
    scratch.write("sizes.cuh", "constexpr int tile = 8;\n");
    open_text("#include \"sizes.cuh\"\n#include \"absent.cuh\"\n");
    editor().go_to(2);
    press(Qt::Key_F12);
    EXPECT_THAT(label("notice"), HasSubstr("none of the include folders"));
    editor().go_to(1);
    press(Qt::Key_F12);
    EXPECT_EQ(find<gui::SourcePanes>({}).current().document().name(), "sizes.cuh");
}

TEST_F(Editor, TheFirstReleasesSettingsStillApply) {
    window.reset();
    scratch.write("old/spillway/spillway.conf", must(read_file(test_file("fixtures/settings-1.conf"))));
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, gui::qs((scratch / "old").native()));
    start();
    EXPECT_EQ(editor().font().pointSizeF(), gui::code_font().pointSizeF() + 2);
    EXPECT_TRUE(gui::colours().is_dark);
    EXPECT_FALSE(window->workspaces().pages(gui::PanelId::launch).isVisible());  // it was closed
    EXPECT_NEAR(window->workspaces().arrangement().in(gui::Workspace::code).editor_share, 764.0 / (764 + 601), 0.01);
    EXPECT_EQ(gui::FileCommands::recent_files(), QStringList({"/home/user/b.cu", "/home/user/a.cu"}));
}

}  // namespace
}  // namespace spillway::test
