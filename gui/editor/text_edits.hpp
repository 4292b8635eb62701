#pragma once

#include <QTextCursor>
#include <optional>

/// What the editor's keys do to the text. Each is one step to undo.
namespace spillway::gui {

/// Breaks the line, indenting the new one like the old, and one more after an opening brace.
void break_line(QTextCursor& cursor);
/// Types a closing brace, taking an otherwise blank line back to the indent of its partner's.
void close_brace(QTextCursor& cursor);

/// With nothing selected, only inserts an indent.
void indent(QTextCursor& cursor);
void unindent(const QTextCursor& cursor);
void toggle_comment(const QTextCursor& cursor);

/// Where the bracket beside `position` and its partner are. Those in comments and strings do not count.
[[nodiscard]] std::optional<std::pair<int, int>> bracket_pair(const QTextDocument& document, int position);

}  // namespace spillway::gui
