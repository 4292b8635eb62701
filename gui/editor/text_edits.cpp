#include "gui/editor/text_edits.hpp"

#include <QTextBlock>
#include <QTextDocument>
#include <algorithm>

#include "engine/source/tokens.hpp"

namespace spillway::gui {
namespace {

QString indent_of(const QString& line) {
    return line.left(std::ranges::find_if_not(line, [](QChar c) { return c == ' ' || c == '\t'; }) - line.begin());
}

/// One level, as the file's first indented line has it.
QString indent_unit(const QTextDocument& document) {
    for (QTextBlock block = document.begin(); block.isValid() && block.blockNumber() < 500; block = block.next()) {
        QString found = indent_of(block.text());
        if (found == "\t" || found == "  " || found == "    ") return found;
    }
    return "    ";
}

std::vector<QTextBlock> selected_lines(const QTextCursor& cursor) {
    const QTextDocument& document = *cursor.document();
    const QTextBlock last = document.findBlock(cursor.selectionEnd() - (cursor.hasSelection() ? 1 : 0));
    std::vector<QTextBlock> lines{document.findBlock(cursor.selectionStart())};
    while (lines.back() != last) lines.push_back(lines.back().next());
    return lines;
}

void replace(const QTextBlock& line, qsizetype column, qsizetype length, const QString& text) {
    QTextCursor cursor(line);
    cursor.setPosition(line.position() + static_cast<int>(column));
    cursor.setPosition(line.position() + static_cast<int>(column + length), QTextCursor::KeepAnchor);
    cursor.insertText(text);
}

class UndoStep {
public:
    explicit UndoStep(const QTextCursor& cursor) : cursor_(cursor) { cursor_.beginEditBlock(); }
    ~UndoStep() { cursor_.endEditBlock(); }

private:
    QTextCursor cursor_;
};

}  // namespace

void break_line(QTextCursor& cursor) {
    const UndoStep step(cursor);
    cursor.removeSelectedText();
    const QString head = cursor.block().text().left(cursor.positionInBlock());
    const bool opens = head.trimmed().endsWith('{');
    cursor.insertText("\n" + indent_of(head) + (opens ? indent_unit(*cursor.document()) : ""));
    if (!opens || cursor.document()->characterAt(cursor.position()) != '}') return;
    const int inside = cursor.position();
    cursor.insertText("\n" + indent_of(head));
    cursor.setPosition(inside);
}

void close_brace(QTextCursor& cursor) {
    const UndoStep step(cursor);
    cursor.insertText("}");
    const QString line = cursor.block().text();
    const auto pair = line.trimmed() == "}" ? bracket_pair(*cursor.document(), cursor.position()) : std::nullopt;
    if (pair)
        replace(cursor.block(), 0, indent_of(line).size(),
                indent_of(cursor.document()->findBlock(pair->second).text()));
}

void indent(QTextCursor& cursor) {
    const UndoStep step(cursor);
    const QString unit = indent_unit(*cursor.document());
    if (!cursor.hasSelection()) return cursor.insertText(unit);
    for (const QTextBlock& line : selected_lines(cursor))
        if (line.length() > 1) replace(line, 0, 0, unit);
}

void unindent(const QTextCursor& cursor) {
    const UndoStep step(cursor);
    const qsizetype unit = indent_unit(*cursor.document()).size();
    for (const QTextBlock& line : selected_lines(cursor))
        replace(line, 0, std::min(unit, indent_of(line.text()).size()), "");
}

void toggle_comment(const QTextCursor& cursor) {
    auto lines = selected_lines(cursor);
    std::erase_if(lines, [](const QTextBlock& line) { return line.text().trimmed().isEmpty(); });
    const bool all_commented =
        std::ranges::all_of(lines, [](const QTextBlock& line) { return line.text().trimmed().startsWith("//"); });
    qsizetype column = std::numeric_limits<int>::max();
    for (const QTextBlock& line : lines) column = std::min(column, indent_of(line.text()).size());
    const UndoStep step(cursor);
    for (const QTextBlock& line : lines) {
        if (all_commented)
            replace(line, line.text().indexOf("//"), line.text().trimmed().startsWith("// ") ? 3 : 2, "");
        else
            replace(line, column, 0, "// ");
    }
}

std::optional<std::pair<int, int>> bracket_pair(const QTextDocument& document, int position) {
    const auto is_bracket = [&](int at) { return QStringView(u"()[]{}").contains(document.characterAt(at)); };
    if (position > 0 && is_bracket(position - 1)) --position;
    if (!is_bracket(position)) return std::nullopt;

    // Only the neighbourhood is read, so that a huge file stays quick. As Latin-1, each character is one byte.
    constexpr int reach = 100'000;
    const int start = document.findBlock(std::max(0, position - reach)).position();
    QTextCursor window(document.begin());
    window.setPosition(start);
    window.setPosition(std::min(position + reach, document.characterCount() - 1), QTextCursor::KeepAnchor);
    const std::string text =
        window.selectedText().replace(QChar::ParagraphSeparator, '\n').replace('#', ' ').toLatin1().toStdString();
    const auto tokens = tokenize(text);
    const auto position_of = [&](const Token& token) {
        return start + static_cast<int>(token.text.data() - text.data());
    };
    const std::size_t partner =
        matching_bracket(tokens, std::ranges::find(tokens, position, position_of) - tokens.begin());
    if (partner == tokens.size()) return std::nullopt;
    return std::pair(position, position_of(tokens[partner]));
}

}  // namespace spillway::gui
