#include "gui/editor/name_completer.hpp"

#include <QAbstractItemView>
#include <QTextBlock>

#include "engine/source/completion.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/session/stored_text.hpp"

namespace spillway::gui {
namespace {

bool is_in_name(QChar character) {
    return character.isLetterOrNumber() || character == '_';
}

}  // namespace

NameCompleter::NameCompleter(QPlainTextEdit& editor) : QCompleter(&editor), editor_(editor) {
    setModel(&names_);
    setWidget(&editor);
    connect(this, qOverload<const QString&>(&QCompleter::activated), this,
            [this](const QString& name) { word().insertText(name); });
}

QTextCursor NameCompleter::word() const {
    QTextCursor cursor = editor_.textCursor();
    const QString line = cursor.block().text();
    int start = cursor.positionInBlock();
    while (start > 0 && is_in_name(line[start - 1])) --start;
    cursor.clearSelection();
    cursor.setPosition(cursor.block().position() + start, QTextCursor::KeepAnchor);
    return cursor;
}

void NameCompleter::offer(int fewest_characters) {
    const QString prefix = word().selectedText();
    QStringList names;
    const bool is_inside_name = is_in_name(editor_.document()->characterAt(editor_.textCursor().position()));
    if (prefix.size() >= fewest_characters && !is_inside_name)
        for (const std::string& name : completions_for(text_of(*editor_.document()), prefix.toStdString()))
            names << qs(name);
    names_.setStringList(names);
    if (names.isEmpty()) return popup()->hide();
    popup()->setFont(editor_.font());
    popup()->setAccessibleName("Completions");
    QRect place = editor_.cursorRect(word()).translated(editor_.viewport()->pos());
    place.setWidth(popup()->sizeHintForColumn(0) + 30);
    complete(place);
}

bool NameCompleter::takes(QKeyEvent& event) {
    if (names_.rowCount() == 0 || !popup()->isVisible()) return false;
    const bool is_enter = event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter;
    if (!is_enter && event.key() != Qt::Key_Tab && event.key() != Qt::Key_Escape) return false;
    const QModelIndex chosen = popup()->currentIndex();
    popup()->hide();
    if (is_enter && !chosen.isValid()) return false;
    if (event.key() != Qt::Key_Escape) word().insertText(names_.stringList().value(std::max(chosen.row(), 0)));
    return true;
}

}  // namespace spillway::gui
