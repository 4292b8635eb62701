#pragma once

#include <QMessageBox>
#include <QTest>

#include "gui/common/qt_text.hpp"
#include "gui/editor/code_editor.hpp"
#include "gui/window/main_window.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {

/// Drives the real window.
class WindowTest : public testing::Test {
protected:
    void SetUp() override;
    /// Shows a window, in place of any earlier one.
    void start(gui::Setup setup = {});

    /// Whether it is part of a file other than the current one.
    [[nodiscard]] static bool is_behind(const QObject& object);
    template <class Widget>
    [[nodiscard]] Widget& find(const QString& name) const {
        for (Widget* found : window->findChildren<Widget*>(name))
            if (!is_behind(*found)) return *found;
        throw std::runtime_error("The window has no " + name.toStdString());
    }
    [[nodiscard]] gui::Workbench& bench() const { return window->bench(); }
    [[nodiscard]] gui::CodeEditor& editor() const { return find<gui::CodeEditor>("source"); }
    [[nodiscard]] std::string source() const { return bench().document.source().text; }
    /// Brings forward the panel that it is in, as its tab would.
    template <class Widget>
    Widget& show(const QString& name) const {
        Widget& found = find<Widget>(name);
        reveal(found);
        return found;
    }
    void reveal(const QWidget& widget) const;

    /// A label's words, without markup, once its panel is in front; empty if it is hidden.
    [[nodiscard]] std::string label(const QString& name) const;

    /// What a gauge says beside its bar.
    [[nodiscard]] std::string hint(const QString& gauge) const {
        return find<QWidget>(gauge).accessibleDescription().toStdString();
    }
    /// These two go to the widget that has the focus.
    static void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    static void type(const QString& text);
    void trigger(const QString& action) const;
    void type_into(const QString& name, const QString& text) const;
    /// Chooses the first entry of a combo box that starts with `text`, and waits for the build.
    void pick(const QString& name, const QString& text) const;
    /// The cells under a table's heading, in the order shown.
    [[nodiscard]] std::vector<std::string> column(const QString& table, const QString& heading) const;
    void click_row(const QString& table, int row) const;
    /// Opens a new file with this text, and waits for its build.
    void open_text(const std::string& text, const std::string& experiment = {});
    /// Runs `answer` on the next modal dialog.
    void answer_dialog(const std::function<void(QWidget&)>& answer) const;
    /// Presses a button of each of the next message boxes, in turn.
    void answer(std::vector<QMessageBox::StandardButton> buttons) const;
    void answer_with_file(const fs::path& path) const;

    /// Until they show the present state, much of which they work out off the GUI thread.
    static void wait_for_widgets();
    static void wait_until(const std::function<bool()>& condition);
    /// Until the compile, the SASS, its live registers and the launch's fields have all arrived.
    void wait_for_build() const;
    void sweep(const QString& caps, const QString& vary = {}) const;

    /// Saves a picture of the window, or of `dialog`, if SPILLWAY_SCREENSHOTS names a folder.
    void screenshot(const QString& name, QWidget* dialog = nullptr) const;

    Scratch scratch;
    std::unique_ptr<gui::MainWindow> window;
};

}  // namespace spillway::test
