#pragma once

#include <QTextDocument>
#include <optional>
#include <string>

#include "engine/source/text_file.hpp"

namespace spillway::gui {

/// A text as it is in the editor, and as it was last read or written.
struct Draft {
    std::string text;
    std::string saved;
};

/// A text being edited, and how it stands to its file.
class StoredText {
public:
    StoredText();

    [[nodiscard]] QTextDocument& text() { return text_; }
    [[nodiscard]] const QTextDocument& text() const { return text_; }
    /// `text_of(text())`, converted once for each change.
    [[nodiscard]] const std::string& utf8() const;
    [[nodiscard]] const TextFormat& format() const { return format_; }
    void switch_to_utf8() { format_ = {.line_end = format_.line_end}; }

    /// Starts again, with nothing to undo.
    void reset(const TextFile& file);
    [[nodiscard]] Result<> save(const fs::path& path);

    /// Notes what the file holds now. True if that is new, and there are no edits here to stop `take_theirs`.
    [[nodiscard]] bool meet(const TextFile& file);
    /// Whether the file holds another program's text, which has been neither taken nor declined.
    [[nodiscard]] bool is_behind() const { return theirs_.has_value(); }
    /// After either of these, Undo gives the other text.
    void take_theirs();
    void keep_mine();

    [[nodiscard]] Draft draft() const;
    /// Brings edits back, as one step that can be undone.
    void restore(const Draft& draft);

private:
    QTextDocument text_;
    mutable std::optional<std::string> utf8_;
    mutable int revision_ = 0;  // of `utf8_`
    TextFormat format_;
    std::string saved_;
    std::optional<TextFile> theirs_;
};

/// The text as it is. `toPlainText` would turn no-break spaces into plain ones.
[[nodiscard]] std::string text_of(const QTextDocument& document);
/// Changes the text in one step that can be undone, touching only the part that differs.
void replace_text(QTextDocument& document, const std::string& text);

}  // namespace spillway::gui
