#pragma once

#include <QPlainTextEdit>
#include <set>

#include "engine/compile/build.hpp"
#include "gui/editor/highlighting.hpp"
#include "gui/editor/line_marks.hpp"
#include "gui/editor/name_completer.hpp"

namespace spillway::gui {

class CodeEditor : public QPlainTextEdit {
    Q_OBJECT
public:
    CodeEditor(QTextDocument& document, Language language, QWidget* parent = nullptr);

    void set_language(Language language);

    /// They follow the text as it is edited.
    void set_diagnostics(const std::vector<Diagnostic>& diagnostics);
    void set_marks(LineMarks marks);
    [[nodiscard]] const LineMarks& marks() const { return marks_; }
    void set_linked_lines(std::vector<int> lines);
    [[nodiscard]] const std::vector<int>& linked_lines() const { return linked_lines_; }

    [[nodiscard]] int current_line() const { return textCursor().blockNumber() + 1; }
    void go_to(int line, int column = 1);
    /// The same, but the focus stays where it is.
    void put_cursor(int line, int column = 1);
    /// Puts the cursor there, and scrolls the line to near the top.
    void start_at(int line);
    /// Scrolls to the line if it is out of view, and leaves the cursor where it is.
    void reveal(int line);
    /// Around a change of the whole text: the cursor stays with its line's words, and that line where it is on screen.
    void remember_place();
    void return_to_place();
    void complete_name() { completer_->offer(1); }
    /// What hovering over the cursor's line and its gutter would say.
    [[nodiscard]] QString about_current_line() const { return about_line(current_line(), true); }

signals:
    void zoom_asked(int steps);
    /// By a click with Ctrl.
    void line_followed();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    [[nodiscard]] bool canInsertFromMimeData(const QMimeData* source) const override;

private:
    struct Underline {
        QTextCursor span;
        Diagnostic diagnostic;
    };

    struct Place {
        int block = 0;
        int column = 0;
        int row_on_screen = 0;
        QStringList lines;  // the cursor's, with some before and as many after
    };

    void edit_with(QKeyEvent* event);
    void fit_gutter();
    void paint_gutter();
    void paint_figure(QPainter& painter, const GutterCell& cell, const QRectF& box) const;
    [[nodiscard]] int figures_width() const;
    [[nodiscard]] QString about_line(int line, bool with_figures) const;
    void update_selections();
    void for_visible_lines(const std::function<void(int line, const QRectF& box)>& visit) const;

    Language language_;
    QWidget* gutter_;
    NameCompleter* completer_;
    std::vector<Underline> underlines_;
    LineMarks marks_;
    std::vector<int> linked_lines_;
    Place place_;
};

}  // namespace spillway::gui
