#pragma once

#include <QCompleter>
#include <QPlainTextEdit>
#include <QStringListModel>

namespace spillway::gui {

/// Offers CUDA's built-ins and the file's own names for the word before an editor's cursor.
class NameCompleter : public QCompleter {
public:
    explicit NameCompleter(QPlainTextEdit& editor);

    /// Shows the list, if the word has at least that many characters and something completes it.
    void offer(int fewest_characters);
    /// Whether the key was for the list. Tab takes the first name; Enter takes one only if the arrows have chosen it.
    [[nodiscard]] bool takes(QKeyEvent& event);

private:
    [[nodiscard]] QTextCursor word() const;

    QPlainTextEdit& editor_;
    QStringListModel names_;
};

}  // namespace spillway::gui
