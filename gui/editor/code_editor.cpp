#include "gui/editor/code_editor.hpp"

#include <QMimeData>
#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>
#include <QToolTip>
#include <algorithm>
#include <ranges>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/editor/text_edits.hpp"

namespace spillway::gui {
namespace {

/// The word at the diagnostic's column, or all of its line without the indent.
QTextCursor span_of(const QTextBlock& block, std::optional<int> column) {
    const QString text = block.text();
    const auto is_word = [&](qsizetype at) {
        return at < text.size() && (text[at].isLetterOrNumber() || text[at] == '_');
    };
    qsizetype start = std::ranges::find_if_not(text, [](QChar c) { return c == ' ' || c == '\t'; }) - text.begin();
    qsizetype end = text.size();
    if (column && !text.isEmpty()) {
        start = std::clamp<qsizetype>(*column - 1, 0, text.size() - 1);
        for (end = start + 1; is_word(start) && is_word(end);) ++end;
    }
    QTextCursor cursor(block);
    cursor.setPosition(block.position() + static_cast<int>(start));
    cursor.setPosition(block.position() + static_cast<int>(end), QTextCursor::KeepAnchor);
    return cursor;
}

constexpr int context_lines = 2;

QStringList lines_around(const QTextDocument& document, int block) {
    QStringList lines;
    for (int number = block - context_lines; number <= block + context_lines; ++number)
        lines << document.findBlockByNumber(number).text();
    return lines;
}

QColor colour_of(Severity severity) {
    return severity == Severity::error     ? colours().error
           : severity == Severity::warning ? colours().warning
                                           : colours().accent;
}

}  // namespace

CodeEditor::CodeEditor(QTextDocument& document, Language language, QWidget* parent)
    : QPlainTextEdit(parent), language_(language), gutter_(new QWidget(this)), completer_(new NameCompleter(*this)) {
    setDocument(&document);
    setFont(code_font());
    setLineWrapMode(NoWrap);
    highlight(document, language);
    gutter_->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeEditor::fit_gutter);
    connect(this, &QPlainTextEdit::updateRequest, gutter_, [this] { gutter_->update(); });
    connect(this, &QPlainTextEdit::cursorPositionChanged, this, &CodeEditor::update_selections);
}

void CodeEditor::set_diagnostics(const std::vector<Diagnostic>& diagnostics) {
    underlines_.clear();
    for (const Diagnostic& diagnostic : diagnostics)
        if (diagnostic.line)
            underlines_.push_back(
                {span_of(document()->findBlockByNumber(std::clamp(*diagnostic.line, 1, blockCount()) - 1),
                         diagnostic.column),
                 diagnostic});
    update_selections();
}

void CodeEditor::set_marks(LineMarks marks) {
    if (marks == marks_) return;
    marks_ = std::move(marks);
    fit_gutter();
    viewport()->update();
    gutter_->update();
}

void CodeEditor::set_linked_lines(std::vector<int> lines) {
    linked_lines_ = std::move(lines);
    viewport()->update();
}

void CodeEditor::go_to(int line, int column) {
    put_cursor(line, column);
    setFocus();
}

void CodeEditor::put_cursor(int line, int column) {
    QTextCursor cursor(document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1));
    cursor.setPosition(cursor.position() + std::clamp(column - 1, 0, cursor.block().length() - 1));
    reveal(line);
    setTextCursor(cursor);
}

void CodeEditor::start_at(int line) {
    constexpr int lines_above = 2;
    put_cursor(line);
    verticalScrollBar()->setValue(line - 1 - lines_above);
}

void CodeEditor::reveal(int line) {
    QScrollBar& bar = *verticalScrollBar();
    if (line - 1 < bar.value() || line > bar.value() + bar.pageStep()) bar.setValue(line - 1 - (bar.pageStep() / 2));
}

void CodeEditor::set_language(Language language) {
    if (std::exchange(language_, language) != language) highlight(*document(), language);
}

void CodeEditor::remember_place() {
    const int block = textCursor().blockNumber();
    place_ = {block, textCursor().positionInBlock(), block - verticalScrollBar()->value(),
              lines_around(*document(), block)};
}

void CodeEditor::return_to_place() {
    const QStringList lines = document()->toRawText().split(QChar::ParagraphSeparator);
    // The line whose surroundings are most like the old one's, and of those the nearest.
    const auto likeness = [&](int block) {
        int score = 0;
        for (int offset = -context_lines; offset <= context_lines; ++offset)
            if (const QString& old = place_.lines.at(context_lines + offset);
                !old.isEmpty() && lines.value(block + offset) == old)
                score += offset == 0 ? 3 : 1;
        return std::pair(score, -std::abs(block - place_.block));
    };
    const int block = std::ranges::max(std::views::iota(0, static_cast<int>(lines.size())), {}, likeness);
    if (textCursor().blockNumber() != block || textCursor().positionInBlock() != place_.column)
        put_cursor(block + 1, place_.column + 1);
    verticalScrollBar()->setValue(block - place_.row_on_screen);
}

void CodeEditor::update_selections() {
    QList<QTextEdit::ExtraSelection> selections;
    for (const auto& [span, diagnostic] : underlines_) {
        QTextCharFormat format;
        format.setUnderlineStyle(diagnostic.severity == Severity::error ? QTextCharFormat::WaveUnderline
                                                                        : QTextCharFormat::DashUnderline);
        format.setUnderlineColor(colour_of(diagnostic.severity));
        selections.append({span, format});
    }
    if (const auto pair = bracket_pair(*document(), textCursor().position())) {
        QTextCharFormat format;
        format.setBackground(with_alpha(colours().good, 90));
        for (const int position : {pair->first, pair->second}) {
            QTextCursor bracket(document());
            bracket.setPosition(position);
            bracket.setPosition(position + 1, QTextCursor::KeepAnchor);
            selections.append({bracket, format});
        }
    }
    setExtraSelections(selections);
    viewport()->update();
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    constexpr int unasked_from = 3;  // characters
    if (completer_->takes(*event)) return;
    const int revision = document()->revision();
    edit_with(event);
    const bool has_typed =
        document()->revision() != revision && event->text().size() == 1 && event->text()[0].isPrint();
    if (language_ == Language::cuda && event->key() != Qt::Key_Shift)
        completer_->offer(has_typed ? unasked_from : INT_MAX);
}

void CodeEditor::mouseReleaseEvent(QMouseEvent* event) {
    QPlainTextEdit::mouseReleaseEvent(event);
    if (event->modifiers().testFlag(Qt::ControlModifier) && !textCursor().hasSelection()) emit line_followed();
}

void CodeEditor::edit_with(QKeyEvent* event) {
    QTextCursor cursor = textCursor();
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        break_line(cursor);
    else if (event->key() == Qt::Key_Tab)
        indent(cursor);
    else if (event->key() == Qt::Key_Backtab)
        unindent(cursor);
    else if (event->text() == "}")
        close_brace(cursor);
    else
        return QPlainTextEdit::keyPressEvent(event);
    setTextCursor(cursor);
}

void CodeEditor::for_visible_lines(const std::function<void(int, const QRectF&)>& visit) const {
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const double top = blockBoundingGeometry(block).translated(contentOffset()).top();
        if (top > viewport()->height()) break;
        visit(block.blockNumber() + 1,
              {0, top, static_cast<double>(viewport()->width()), block.layout()->boundingRect().height()});
    }
}

void CodeEditor::paintEvent(QPaintEvent* event) {
    {
        QPainter painter(viewport());
        const Colours scheme = colours();
        for_visible_lines([&](int line, const QRectF& box) {
            if (line == current_line())
                painter.fillRect(box,
                                 marks_.with_code.contains(line) ? scheme.selected_line : palette().window().color());
            if (!std::ranges::contains(linked_lines_, line)) return;
            painter.fillRect(box, line == linked_lines_.front() ? scheme.selected_line : scheme.related_line);
            painter.fillRect(QRectF(0, box.top(), 3, box.height()), scheme.accent);
        });
    }
    QPlainTextEdit::paintEvent(event);
}

void CodeEditor::paint_gutter() {
    QPainter painter(gutter_);
    const Colours scheme = colours();
    painter.fillRect(gutter_->rect(), palette().alternateBase());
    for_visible_lines([&](int line, const QRectF& row) {
        const QRectF box(3, row.top(), gutter_->width() - figures_width() - 8, row.height());
        double left = gutter_->width() - figures_width();
        for (const GutterColumn* figures : {&marks_.registers, &marks_.counts}) {
            const double width = fontMetrics().horizontalAdvance('9') * (figures == &marks_.counts ? 5 : 3);
            if (figures->contains(line))
                paint_figure(painter, figures->at(line), QRectF(left, row.top(), width - 1, row.height()));
            left += width;
        }
        if (marks_.with_code.contains(line))
            painter.fillRect(QRectF(gutter_->width() - 2, row.top() + 1, 2, row.height() - 2),
                             with_alpha(scheme.accent, 130));
        painter.setFont(font());
        painter.setPen(line == current_line() ? scheme.text : scheme.faint_text);
        painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter, QString::number(line));
        const auto problem =
            std::ranges::find(underlines_, line - 1, [](const Underline& entry) { return entry.span.blockNumber(); });
        if (problem == underlines_.end() && !marks_.local.contains(line)) return;
        const bool is_problem = problem != underlines_.end();
        QFont bold = font();
        bold.setBold(true);
        painter.setFont(bold);
        painter.setPen(is_problem ? colour_of(problem->diagnostic.severity) : scheme.warning);
        painter.drawText(box, Qt::AlignLeft | Qt::AlignVCenter,
                         !is_problem                                       ? qs(marks_.local.at(line).text)
                         : problem->diagnostic.severity == Severity::error ? "\u00D7"
                                                                           : "!");
    });
}

void CodeEditor::paint_figure(QPainter& painter, const GutterCell& cell, const QRectF& box) const {
    const Colours scheme = colours();
    painter.fillRect(QRectF(box.topLeft(), QSizeF(box.width() * cell.heat, box.height())),
                     with_alpha(cell.is_alarming ? scheme.warning : scheme.accent, cell.is_alarming ? 90 : 50));
    paint_bar(painter, box, cell.bar_parts);
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.88);
    small.setBold(cell.is_alarming);
    painter.setFont(small);
    painter.setPen(scheme.text);
    painter.drawText(box.adjusted(0, 0, -3, 0), Qt::AlignRight | Qt::AlignVCenter, qs(cell.text));
}

int CodeEditor::figures_width() const {
    return language_ != Language::toml ? (marks_.counts.empty() ? 3 : 8) * fontMetrics().horizontalAdvance('9') : 0;
}

void CodeEditor::fit_gutter() {
    const auto digits = std::max<qsizetype>(2, QString::number(blockCount()).size());
    const int width = (fontMetrics().horizontalAdvance('9') * static_cast<int>(digits + 1)) + 12 + figures_width();
    setViewportMargins(width, 0, 0, 0);
    gutter_->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fit_gutter();
}

void CodeEditor::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::FontChange) {
        setTabStopDistance(4 * QFontMetricsF(font()).horizontalAdvance(' '));
        fit_gutter();
    } else if (event->type() == QEvent::PaletteChange) {
        highlight(*document(), language_);
        update_selections();
    }
}

void CodeEditor::wheelEvent(QWheelEvent* event) {
    if (!event->modifiers().testFlag(Qt::ControlModifier)) return QPlainTextEdit::wheelEvent(event);
    if (event->angleDelta().y() != 0) emit zoom_asked(event->angleDelta().y() > 0 ? 1 : -1);
}

QString CodeEditor::about_line(int line, bool with_figures) const {
    std::vector<std::string> messages;
    for (const auto& [span, diagnostic] : underlines_)
        if (span.blockNumber() + 1 == line) messages.push_back(diagnostic.message);
    if (marks_.local.contains(line)) messages.push_back(marks_.local.at(line).about);
    for (const GutterColumn* figures : {&marks_.registers, &marks_.counts})
        if (figures->contains(line) && with_figures) messages.push_back(figures->at(line).about);
    return tool_tip(join(messages, "\n"));
}

bool CodeEditor::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QPlainTextEdit::viewportEvent(event);
    const auto& help = *static_cast<QHelpEvent*>(event);
    const int line = cursorForPosition({0, help.pos().y()}).blockNumber() + 1;
    QToolTip::showText(help.globalPos(), about_line(line, gutter_->underMouse()), this);
    return true;
}

bool CodeEditor::eventFilter(QObject* watched, QEvent* event) {
    if (watched == gutter_ && event->type() == QEvent::ToolTip) return viewportEvent(event);
    if (watched != gutter_ || event->type() != QEvent::Paint) return QPlainTextEdit::eventFilter(watched, event);
    paint_gutter();
    return true;
}

bool CodeEditor::canInsertFromMimeData(const QMimeData* source) const {
    // A dropped file is for the window to open.
    return std::ranges::none_of(source->urls(), &QUrl::isLocalFile) && QPlainTextEdit::canInsertFromMimeData(source);
}

}  // namespace spillway::gui
