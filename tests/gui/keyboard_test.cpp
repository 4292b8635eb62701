#include <QAbstractButton>
#include <QAccessible>
#include <QApplication>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QTextBrowser>
#include <QToolTip>

#include "gui/charts/chart_view.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class Keyboard : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        start({.launch_worker = fake_worker()});
    }
    static std::string focused() { return QApplication::focusWidget()->objectName().toStdString(); }
};

/// Notes who has each key, so that a second taker can be named.
struct Keys {
    void take(const QKeySequence& keys, const QString& taker) {
        if (keys.isEmpty()) return;
        const auto [entry, is_new] = takers.try_emplace(keys, taker);
        EXPECT_TRUE(is_new) << (keys.toString() + " is for both " + entry->second + " and " + taker).toStdString();
    }

    void take_all_in(const QMenu& menu, bool is_top) {
        Keys mnemonics;
        for (const QAction* action : menu.actions()) {
            if (action->isSeparator() || !action->isVisible()) continue;
            const QKeySequence mnemonic = QKeySequence::mnemonic(action->text());
            EXPECT_FALSE(is_top && mnemonic.isEmpty()) << action->text().toStdString() << " has no mnemonic";
            mnemonics.take(mnemonic, action->text());
            for (const QKeySequence& keys : action->shortcuts()) take(keys, action->text());
            if (action->menu() != nullptr) take_all_in(*action->menu(), false);
        }
    }

    std::map<QKeySequence, QString> takers;
};

TEST_F(Keyboard, NoTwoShortcutsOrMnemonicsClash) {
    trigger("New");
    Keys keys;
    for (const QAction* title : window->menuBar()->actions()) {
        keys.take(QKeySequence::mnemonic(title->text()), title->text());
        keys.take_all_in(*title->menu(), true);
    }
    for (const QLabel* caption : window->findChildren<QLabel*>())
        if (caption->buddy() != nullptr && !is_behind(*caption))
            keys.take(QKeySequence::mnemonic(caption->text()), caption->text());
    EXPECT_GT(keys.takers.size(), 50U);

    // An editor that has the focus would keep a key of its own from the menu.
    for (const auto& [sequence, taker] : keys.takers) {
        QKeyEvent event(QEvent::ShortcutOverride, sequence[0].key(), sequence[0].keyboardModifiers());
        event.ignore();
        static_cast<QObject&>(editor()).event(&event);
        EXPECT_FALSE(event.isAccepted()) << taker.toStdString();
    }
}

TEST_F(Keyboard, EveryControlHasANameAndEveryButtonTakesTheFocus) {
    open_text(mode_kernel);
    for (QWidget* widget : window->findChildren<QWidget*>()) {
        const QWidget* parent = widget->parentWidget();
        const bool is_qts_own = widget->objectName().startsWith("qt_") || widget->window() != window.get() ||
                                parent->inherits("QTabBar") || parent->inherits("QAbstractItemView") ||
                                widget->inherits("QMainWindowTabBar") || widget->focusProxy() != nullptr ||
                                parent->inherits("QComboBox");
        if (is_qts_own) continue;
        const std::string what = fmt("{} '{}' in a {}", widget->metaObject()->className(),
                                     widget->objectName().toStdString(), parent->metaObject()->className());
        const bool takes_focus = (widget->focusPolicy() & Qt::TabFocus) != 0;
        // The tool bar's buttons are menu entries too.
        EXPECT_TRUE(takes_focus || !widget->inherits("QAbstractButton") || parent->inherits("QToolBar")) << what;
        const QString name =
            widget->accessibleName() + QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
        EXPECT_FALSE(takes_focus && name.isEmpty()) << what;
    }
}

TEST_F(Keyboard, TheFocusReachesEveryPaneAndComesBack) {
    open_text(mode_kernel);
    std::vector<std::string> visited;
    for (int i = 0; i < 4; ++i) {
        press(Qt::Key_F2);
        visited.push_back(focused());
    }
    EXPECT_THAT(visited, ElementsAre("SASS", "live values", "kernel", "source"));
    press(Qt::Key_0, Qt::AltModifier);
    EXPECT_EQ(focused(), "log");
    press(Qt::Key_Escape);
    EXPECT_EQ(focused(), "source");
    press(Qt::Key_L, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(focused(), "experiment");

    // Tab goes down the form, which was made after all else.
    press(Qt::Key_L, Qt::ControlModifier);
    const QWidget& last = find<QLineEdit>("new value");
    int rows = 0;
    for (int y = INT_MIN; QApplication::focusWidget() != &last; ++rows, press(Qt::Key_Tab)) {
        const int now = QApplication::focusWidget()->mapTo(last.parentWidget()->parentWidget(), QPoint()).y();
        ASSERT_GT(now, std::exchange(y, now)) << focused();
    }
    EXPECT_GT(rows, 10);
}

TEST_F(Keyboard, TheManualOpensAndEveryLinkInItLeadsToAPage) {
    press(Qt::Key_F1, Qt::ShiftModifier);
    auto& pages = find<QTextBrowser>("manual");
    EXPECT_THAT(pages.toPlainText().toStdString(), testing::StartsWith("Tutorial: find the best register cap"));
    screenshot("manual", pages.window());
    find<QAbstractButton>("&Contents").click();
    EXPECT_THAT(pages.toPlainText().toStdString(), HasSubstr("Licence"));

    const fs::path root = program_folder().parent_path();
    std::vector<fs::path> files{root / "README.md"};
    for (const auto& entry : fs::directory_iterator(root / "docs"))
        if (entry.is_regular_file()) files.push_back(entry);
    for (const fs::path& file : files) {
        const std::string text = must(read_file(file));
        for (auto rest = after(text, "]("); !rest.empty(); rest = after(rest, "]("))
            if (const auto page = before(before(rest, ")"), "#"); page.ends_with(".md") || page.ends_with(".png")) {
                EXPECT_TRUE(is_file(file.parent_path() / page)) << file << " links to " << page;
            }
    }
}

TEST_F(Keyboard, PicksZoomsExplainsAndSortsThePoints) {
    ASSERT_TRUE(window->open(test_file("fixtures/results-1.json")));
    wait_for_widgets();
    const auto& chart = find<gui::ChartView>("chart");
    press(Qt::Key_5, Qt::AltModifier);
    std::set<std::size_t> picked;
    press(Qt::Key_Home);
    for (int i = 0; i < 10; ++i, press(Qt::Key_Right)) picked.insert(bench().store.selection().value());
    EXPECT_EQ(picked.size(), chart.figure()->plots().at(0)->panel().marks.size());
    press(Qt::Key_F1);
    EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("100%"));
    QToolTip::hideText();

    const auto width = [&] {
        const Interval x = chart.figure()->plots().at(0)->ranges().x;
        return x.high - x.low;
    };
    const double whole = width();
    press(Qt::Key_Plus);
    EXPECT_LT(width(), whole * 0.7);
    press(Qt::Key_0);
    EXPECT_EQ(width(), whole);

    auto& sorting = find<QMenu>("sorting");
    emit sorting.aboutToShow();
    for (QAction* action : sorting.actions())
        if (action->text() == "ms") action->trigger();
    EXPECT_EQ(column("points", "Cap").at(0), "112");
}

}  // namespace
}  // namespace spillway::test
