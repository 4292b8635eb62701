#pragma once

#include <QWidget>

#include "gui/editor/source_pane.hpp"

class QStackedWidget;

namespace spillway::gui {

/// The source's editor and those of its open headers, of which one is shown.
class SourcePanes : public QWidget {
    Q_OBJECT
public:
    explicit SourcePanes(Workbench& bench);

    [[nodiscard]] SourcePane& current() const;
    /// The line of the cursor.
    [[nodiscard]] Location cursor_location() const;
    /// Marks the lines in every editor, and shows the first: in the editor that is in front, if that has one of them.
    void show_linked(const std::vector<Location>& locations);
    void set_code_font(const QFont& font);

signals:
    void cursor_moved();
    void file_changed();
    void zoom_asked(int steps);

private:
    [[nodiscard]] SourcePane& pane_at(int index) const;
    [[nodiscard]] int index_of(const Document& document) const;
    void add(Document& document);
    void show_front();

    Workbench& bench_;
    QStackedWidget* pages_;
    bool is_following_link_ = false;
};

}  // namespace spillway::gui
