#include "gui/editor/find_bar.hpp"

#include <QCheckBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

#include "gui/common/widgets.hpp"

namespace spillway::gui {

FindBar::FindBar(QPlainTextEdit& editor)
    : editor_(editor),
      pattern_(line_edit("find", "Find")),
      replacement_(line_edit("replacement", "Replace with")),
      match_case_(new QCheckBox("Case")),
      whole_words_(new QCheckBox("Words")),
      status_(new QLabel) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(4, 4, 4, 4);
    grid->setSpacing(4);
    const QList<QWidget*> find_row{pattern_,
                                   button("Next", this, [this] { find(Direction::forward); }),
                                   button("Previous", this, [this] { find(Direction::backward); }),
                                   match_case_,
                                   whole_words_,
                                   status_,
                                   button("Close", this, [this] { hide(), editor_.setFocus(); })};
    replace_row_ = {replacement_, button("Replace", this, [this] { replace_one(); }),
                    button("Replace all", this, [this] { replace_all(); })};
    for (int column = 0; column < find_row.size(); ++column) grid->addWidget(find_row[column], 0, column);
    for (int column = 0; column < replace_row_.size(); ++column) grid->addWidget(replace_row_[column], 1, column);

    match_case_->setToolTip("Match the case");
    whole_words_->setToolTip("Match whole words only");
    setTabOrder(pattern_, replacement_);
    connect(pattern_, &QLineEdit::textEdited, this, [this] {
        QTextCursor start = editor_.textCursor();
        start.setPosition(start.selectionStart());
        find_from(start, Direction::forward);
    });
    hide();
}

void FindBar::open(bool with_replace) {
    const QString selected = editor_.textCursor().selectedText();
    if (!selected.isEmpty() && !selected.contains(QChar::ParagraphSeparator)) pattern_->setText(selected);
    for (QWidget* widget : std::as_const(replace_row_)) widget->setVisible(with_replace);
    status_->clear();
    show();
    pattern_->selectAll();
    pattern_->setFocus();
}

QTextDocument::FindFlags FindBar::flags() const {
    return QTextDocument::FindFlags()
        .setFlag(QTextDocument::FindCaseSensitively, match_case_->isChecked())
        .setFlag(QTextDocument::FindWholeWords, whole_words_->isChecked());
}

void FindBar::find(Direction direction) {
    find_from(editor_.textCursor(), direction);
}

void FindBar::find_from(const QTextCursor& start, Direction direction) {
    const QTextDocument& document = *editor_.document();
    const bool backward = direction == Direction::backward;
    const auto options = flags().setFlag(QTextDocument::FindBackward, backward);
    QTextCursor found = document.find(pattern_->text(), start, options);
    if (found.isNull()) found = document.find(pattern_->text(), backward ? document.characterCount() - 1 : 0, options);
    status_->setText(found.isNull() && !pattern_->text().isEmpty() ? "Not found" : "");
    if (!found.isNull()) editor_.setTextCursor(found);
}

void FindBar::replace_one() {
    QTextCursor cursor = editor_.textCursor();
    const QTextCursor match = editor_.document()->find(pattern_->text(), cursor.selectionStart(), flags());
    if (cursor.hasSelection() && match.selectionStart() == cursor.selectionStart() &&
        match.selectionEnd() == cursor.selectionEnd())
        cursor.insertText(replacement_->text());
    find_from(cursor, Direction::forward);
}

void FindBar::replace_all() {
    QTextCursor step = editor_.textCursor();
    step.beginEditBlock();
    int count = 0;
    for (QTextCursor found(editor_.document());
         !(found = editor_.document()->find(pattern_->text(), found, flags())).isNull(); ++count)
        found.insertText(replacement_->text());
    step.endEditBlock();
    status_->setText(QString("%1 replaced").arg(count));
}

void FindBar::keyPressEvent(QKeyEvent* event) {
    const bool is_enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (event->key() == Qt::Key_Escape) {
        hide();
        editor_.setFocus();
    } else if (is_enter && replacement_->hasFocus()) {
        replace_one();
    } else if (is_enter) {
        find(event->modifiers().testFlag(Qt::ShiftModifier) ? Direction::backward : Direction::forward);
    } else {
        QWidget::keyPressEvent(event);
    }
}

}  // namespace spillway::gui
