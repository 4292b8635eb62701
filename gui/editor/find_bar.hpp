#pragma once

#include <QTextDocument>
#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace spillway::gui {

class FindBar : public QWidget {
public:
    enum class Direction { forward, backward };

    explicit FindBar(QPlainTextEdit& editor);

    void open(bool with_replace);
    /// Goes round from the end to the start.
    void find(Direction direction);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void find_from(const QTextCursor& start, Direction direction);
    void replace_one();
    void replace_all();
    [[nodiscard]] QTextDocument::FindFlags flags() const;

    QPlainTextEdit& editor_;
    QLineEdit* pattern_;
    QLineEdit* replacement_;
    QCheckBox* match_case_;
    QCheckBox* whole_words_;
    QLabel* status_;
    QList<QWidget*> replace_row_;
};

}  // namespace spillway::gui
