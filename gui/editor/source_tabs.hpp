#pragma once

#include <QWidget>

#include "gui/editor/source_pane.hpp"

class QStackedWidget;
class QTabBar;

namespace spillway::gui {

/// The source's editor and those of its open headers, with a tab for each once there are several.
class SourceTabs : public QWidget {
    Q_OBJECT
public:
    explicit SourceTabs(Workbench& bench);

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
    void bring_forward(int index);
    void show_names();

    Workbench& bench_;
    QTabBar* tabs_;
    QStackedWidget* pages_;
};

}  // namespace spillway::gui
