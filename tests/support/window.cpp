#include "tests/support/window.hpp"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QSettings>
#include <QStackedWidget>
#include <QTableView>
#include <QTextDocumentFragment>
#include <QToolBar>

#include "gui/common/qt_text.hpp"
#include "gui/window/application.hpp"

namespace spillway::test {

void WindowTest::SetUp() {
    qputenv("XDG_CACHE_HOME", (scratch / "cache").c_str());
    qputenv("XDG_STATE_HOME", (scratch / "state").c_str());
    qputenv("XDG_DATA_HOME", (scratch / "data").c_str());
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, gui::qs((scratch / "settings").native()));
}

void WindowTest::start(gui::Setup setup) {
    window.reset();
    window = std::make_unique<gui::MainWindow>(std::move(setup));
    if (!QSettings().contains("window/geometry")) {
        window->resize(1366, 768);
        window->show();
        trigger("Reset the layout");
    }
    window->show();
    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    wait_until([this] { return bench().tools.knows_gpus(); });
}

bool WindowTest::is_behind(const QObject& object) {
    if (const auto* bar = qobject_cast<const QToolBar*>(&object)) return bar->isHidden();
    const QObject* parent = object.parent();
    if (parent != nullptr && parent->objectName() == "file pages" &&
        static_cast<const QStackedWidget*>(parent)->currentWidget() != &object)
        return true;
    return parent != nullptr && is_behind(*parent);
}

void WindowTest::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(QApplication::focusWidget(), key, modifiers);
}

void WindowTest::type(const QString& text) {
    for (const QChar c : text)
        c == '\n' ? press(Qt::Key_Return) : QTest::keyClicks(QApplication::focusWidget(), QString(c));
}

void WindowTest::reveal(const QWidget& widget) const {
    for (const gui::PanelEntry& entry : gui::panel_entries()) {
        const QWidget& pages = window->workspaces().pages(entry.id);
        if (!pages.isAncestorOf(&widget) || pages.isVisible()) continue;
        window->workspaces().bring_forward(entry.id);
        wait_for_widgets();
    }
}

std::string WindowTest::label(const QString& name) const {
    const auto& found = show<QLabel>(name);
    if (auto& details = find<QAbstractButton>("Details"); name == "summary" && !details.isChecked()) {
        details.click();
        wait_for_widgets();
    }
    if (!found.isVisible()) return {};
    return (found.textFormat() == Qt::RichText
                ? QTextDocumentFragment::fromHtml(found.text()).toPlainText().simplified()
                : found.text())
        .toStdString();
}

void WindowTest::trigger(const QString& action) const {
    find<QAction>(action).trigger();
}

void WindowTest::type_into(const QString& name, const QString& text) const {
    auto& edit = find<QLineEdit>(name);
    edit.selectAll();
    QTest::keyClick(&edit, Qt::Key_Delete);
    QTest::keyClicks(&edit, text);
    QTest::keyClick(&edit, Qt::Key_Return);
}

void WindowTest::pick(const QString& name, const QString& text) const {
    auto& combo = find<QComboBox>(name);
    const int index = combo.findText(text, Qt::MatchStartsWith);
    ASSERT_GE(index, 0) << text.toStdString();
    combo.setCurrentIndex(index);
    emit combo.activated(index);
    emit combo.textActivated(combo.currentText());
    wait_for_build();
}

std::vector<std::string> WindowTest::column(const QString& table, const QString& heading) const {
    const QAbstractItemModel& model = *show<QTableView>(table).model();
    std::vector<std::string> cells;
    for (int section = 0; section < model.columnCount(); ++section) {
        if (model.headerData(section, Qt::Horizontal) != heading) continue;
        for (int row = 0; row < model.rowCount(); ++row)
            cells.push_back(model.index(row, section).data().toString().toStdString());
        return cells;
    }
    throw std::runtime_error("The table has no column " + heading.toStdString());
}

void WindowTest::click_row(const QString& table, int row) const {
    auto& view = show<QTableView>(table);
    view.scrollTo(view.model()->index(row, view.columnAt(5)));
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, {5, view.rowViewportPosition(row) + 5});
    wait_for_widgets();
}

void WindowTest::open_text(const std::string& text, const std::string& experiment) {
    if (!experiment.empty()) scratch.write("test.spillway.toml", experiment);
    ASSERT_TRUE(window->open(scratch.write("test.cu", text)));
    wait_for_build();
}

void WindowTest::answer_dialog(const std::function<void(QWidget&)>& answer) const {
    auto* timer = new QTimer(window.get());
    QObject::connect(timer, &QTimer::timeout, timer, [timer, answer] {
        QWidget* dialog = QApplication::activeModalWidget();
        if (dialog == nullptr) return;
        timer->stop();
        answer(*dialog);
    });
    timer->start(10);
}

void WindowTest::answer(std::vector<QMessageBox::StandardButton> buttons) const {
    answer_dialog([this, buttons = std::move(buttons)](QWidget& box) {
        static_cast<QMessageBox&>(box).button(buttons.front())->click();
        if (buttons.size() > 1) answer({buttons.begin() + 1, buttons.end()});
    });
}

void WindowTest::answer_with_file(const fs::path& path) const {
    answer_dialog([this, path](QWidget& dialog) {
        if (dialog.objectName() == "export chart") {
            screenshot("export", &dialog);
            static_cast<QDialog&>(dialog).accept();
            return answer_with_file(path);
        }
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(gui::qs(path.native()));
        static_cast<QDialog&>(dialog).accept();
    });
}

void WindowTest::wait_for_widgets() {
    const auto is_busy = [](const QWidget* top) {
        return std::ranges::any_of(top->findChildren<gui::JobRunner*>(), &gui::JobRunner::is_busy);
    };
    // A change of layout goes up one parent a turn, and on a busy machine 20 ms may hold only one turn.
    constexpr int turns = 12;
    do {
        QTest::qWait(20);
        for (int turn = 0; turn < turns; ++turn) QCoreApplication::processEvents();
    } while (std::ranges::any_of(QApplication::topLevelWidgets(), is_busy));
}

void WindowTest::wait_until(const std::function<bool()>& condition) {
    if (!QTest::qWaitFor(condition, 90'000)) throw std::runtime_error("The window never got there.");
    wait_for_widgets();
}

void WindowTest::wait_for_build() const {
    wait_until([this] {
        const Inspection& latest = bench().live.latest();
        const bool is_whole = (latest.pressure || !latest.pressure_problem.empty()) &&
                              (latest.fields || !latest.interface_problem.empty());
        return !bench().live.is_compiling() && (latest.kernel == nullptr || is_whole);
    });
}

void WindowTest::sweep(const QString& caps, const QString& vary) const {
    find<QLineEdit>("caps").setText(caps);
    find<QLineEdit>("vary").setText(vary);
    QTest::keyClick(window.get(), Qt::Key_F5);
    wait_until([this] { return !bench().jobs.is_busy(); });
}

void WindowTest::screenshot(const QString& name, QWidget* dialog) const {
    const auto folder = environment_variable("SPILLWAY_SCREENSHOTS");
    if (!folder) return;
    QTest::qWait(100);
    EXPECT_TRUE((dialog != nullptr ? dialog : window.get())->grab().save(gui::qs(*folder) + "/" + name + ".png"));
}

}  // namespace spillway::test

int main(int argc, char** argv) {
    using Application = spillway::gui::Application;
    testing::InitGoogleTest(&argc, argv);
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const Application application(qEnvironmentVariableIsSet("QT_QPA_PLATFORM") ? Application::Screen::display
                                                                               : Application::Screen::none);
    return RUN_ALL_TESTS();
}
