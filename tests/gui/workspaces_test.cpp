#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTabBar>
#include <QToolBar>
#include <QTreeWidget>

#include "engine/results/results_file.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class Workspaces : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        start({.launch_worker = fake_worker()});
    }

    void click(const QString& name) const {
        auto& button = find<QAbstractButton>(name);
        ASSERT_TRUE(button.isVisible()) << name.toStdString();
        QTest::mouseClick(&button, Qt::LeftButton);
    }

    /// Every label, button and row of tabs that is in view has the room that it asks for.
    void expect_nothing_clipped(const QString& name) const {
        wait_for_widgets();
        screenshot(name);
        for (const QWidget* widget : window->findChildren<QWidget*>()) {
            if (!widget->isVisible()) continue;
            SCOPED_TRACE((name + ": " + widget->metaObject()->className() + " " + widget->objectName()).toStdString());
            EXPECT_NE(widget->objectName(), "qt_toolbar_ext_button");
            if (widget->inherits("QLabel") && widget->hasHeightForWidth()) {
                EXPECT_GE(widget->height(), widget->heightForWidth(widget->width()));
            } else if (widget->inherits("QToolButton") || widget->inherits("QPushButton") ||
                       widget->inherits("QTabBar")) {
                EXPECT_GE(widget->width(), widget->sizeHint().width());
            }
        }
    }
};

TEST_F(Workspaces, LeadFromTheStartPageToAnExportedChart) {
    window->begin();
    QApplication::clipboard()->setText(
        "__global__ void scale(int mode, float* p, int n) { if (threadIdx.x < n) p[threadIdx.x] *= 2; }\r\n");
    click("start: Paste");
    wait_for_build();
    EXPECT_TRUE(find<QWidget>("SASS").isVisible());
    trigger("Tune");
    must(bench().edit_field({"args.mode", {"0"}}));
    wait_for_build();
    QTest::mouseClick(find<QWidget>("chart").findChild<QAbstractButton*>("Sweep"), Qt::LeftButton);
    wait_until([this] { return !label("summary").empty() && !bench().jobs.is_busy(); });

    answer_with_file(scratch / "chart.svg");
    trigger("Chart as PNG, SVG or PDF");
    const std::string svg = scratch.read("chart.svg");
    EXPECT_THAT(svg, AllOf(HasSubstr(label("summary").substr(0, 20)), HasSubstr("n = ")));
}

TEST_F(Workspaces, TheStartPageListsRecentWorkAndComesBack) {
    open_text(mode_kernel);
    trigger("Start page");
    EXPECT_FALSE(editor().isVisible());
    auto& recent = find<QAbstractItemView>("recent files");
    QTest::mouseClick(recent.viewport(), Qt::LeftButton, {}, recent.visualRect(recent.model()->index(0, 0)).center());
    EXPECT_TRUE(editor().isVisible());
    EXPECT_EQ(window->files().count(), 1);
}

TEST_F(Workspaces, ThePaletteReachesAnyMenuEntry) {
    press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_GT(find<QTreeWidget>("commands").topLevelItemCount(), 150);
    QTest::keyClicks(&find<QLineEdit>("command"), "pan attem");
    screenshot("palette", &find<QDialog>("command palette"));
    QTest::keyClick(&find<QLineEdit>("command"), Qt::Key_Return);
    wait_until([this] { return find<QWidget>("attempts note").isVisible(); });
}

TEST_F(Workspaces, ACapFillsTheSpillsTableWithNoSweep) {
    open_text(must(read_file(sgemm_path())));
    bench().live.choose_configuration({80});
    wait_for_build();
    EXPECT_THAT(column("spills", "80"), Contains("154"));
    EXPECT_EQ(column("spills", "Loops").back(), "0");
}

TEST_F(Workspaces, ATemplatesFormIsFilledFromItsInstances) {
    open_text(
        "template <class T, int TILE, bool PAD = true> __global__ void k(T* p) { p[0] = TILE + PAD; }\n"
        "template __global__ void k<float, 8>(float*);\ntemplate __global__ void k<int, 16, false>(int*);\n");
    trigger("The template's arguments");
    EXPECT_EQ(find<QComboBox>("T").currentText(), "float");
    EXPECT_EQ(find<QComboBox>("TILE").itemText(1), "16");
    screenshot("template form", &find<QDialog>("template form"));
    find<QComboBox>("TILE").setEditText("32");
    QTest::keyClick(&find<QComboBox>("TILE"), Qt::Key_Return);
    wait_for_build();
    EXPECT_EQ(bench().live.shown().kernel->name, "k<float, 32, true>");
}

TEST_F(Workspaces, AHeadersTemplateIsFilledFromTheSourcesThatIncludeIt) {
    scratch.write("src/runner.cu",
                  "#include \"all.cuh\"\ntemplate __global__ void k<float, 8, 1>(float*);\n"
                  "template __global__ void k<int, 16, 1>(int*);\n");
    scratch.write("src/all.cuh", "#include \"kernels/k.cuh\"\n");
    scratch.write("src/other.cu", "#error It does not include the header.\n");
    ASSERT_TRUE(window->open(scratch.write(
        "src/kernels/k.cuh", "template <class T, int TILE, int STEP> __global__ void k(T* p) { p[STEP] = TILE; }\n")));
    wait_for_build();
    trigger("The template's arguments");
    QTest::keyClicks(&find<QComboBox>("STEP"), "3");
    wait_until([this] { return label("instances note") == "2 instances in 1 source that includes k.cuh."; });
    EXPECT_EQ(find<QComboBox>("instance").count(), 2);
    screenshot("template form of a header", &find<QDialog>("template form"));
    QTest::keyClick(&find<QComboBox>("TILE"), Qt::Key_Return);
    wait_for_build();
    EXPECT_THAT(bench().live.shown().kernel->name, testing::AnyOf("k<float, 8, 3>", "k<int, 16, 3>"));
}

class Screens : public Workspaces, public testing::WithParamInterface<QSize> {};

TEST_P(Screens, HaveRoomForEveryWorkspaceEmptyAndFull) {
    window->resize(GetParam());
    const auto look_at = [this](const QString& state, const QStringList& pages) {
        for (const char* theme : {"Light", "Dark"}) {
            trigger(theme);
            for (const QString& page : pages) {
                trigger(page);
                expect_nothing_clipped(QString("%1-%2-%3-%4").arg(window->width()).arg(state, page, theme));
            }
        }
    };
    look_at("empty", {"Start page", "Code", "Tune", "Profile"});
    scratch.write("own.spillway.toml", must(read_file(experiment_path(sgemm_path()))));
    Results results = must(gui::recorded_results(*gui::sample_at(sgemm_path()), "results"));
    results.source.path = scratch.write("own.cu", results.source.text);
    ASSERT_TRUE(window->open(scratch.write("own.json", to_json(results))));
    bench().store.pick(4);
    wait_for_build();
    look_at("full", {"Start page", "Code", "Tune", "Profile"});
    EXPECT_GE(editor().height() / editor().fontMetrics().height(), 25);
    ASSERT_TRUE(window->open(sample_path("row-in-registers")));
    wait_for_build();
    for (const char* workspace : {"Code", "Tune", "Profile"}) {
        trigger(workspace);
        wait_for_widgets();
        EXPECT_GE(editor().viewport()->height() / editor().fontMetrics().height(), 22) << workspace;
    }
    for (const gui::PanelEntry& entry : gui::panel_entries()) {
        trigger("Show " + entry.title());
        expect_nothing_clipped(QString("%1-%2").arg(window->width()).arg(entry.title()));
    }
    EXPECT_EQ(window->size(), GetParam());
}

// What is left of 1366 by 768 and 1920 by 1080 beside a title bar and a task bar.
INSTANTIATE_TEST_SUITE_P(Each, Screens, testing::Values(QSize(1366, 700), QSize(1920, 1010)));

}  // namespace
}  // namespace spillway::test
