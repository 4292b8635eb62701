#pragma once

#include <QWidget>

#include "gui/session/capturer.hpp"

class QListWidget;
class QToolButton;

namespace spillway::gui {

class PlainTable;

/// One part of the sidebar, under a heading that folds it.
class SidebarSection : public QWidget {
public:
    SidebarSection(const QString& title, QWidget* body);

    void set_title(const QString& title);
    void set_folded(bool is_folded);
    /// Puts a small button beside the heading.
    void add_button(const QString& text, const std::function<void()>& clicked);

private:
    QToolButton* heading_;
    QWidget* top_;
    QWidget* body_;
};

/// A sample's lesson, the kernels of a project and of a captured program, the files, and the attempts.
class Sidebar : public QWidget {
    Q_OBJECT
public:
    Sidebar(OpenFiles& files, Capturer& capturer, QWidget& lessons);

    /// Takes the list of a project's kernels, which its owner deletes.
    void show_project(const QString& name, QWidget& list);
    void close_project();
    void show_lesson();
    /// The project's list has the sidebar to itself while its page is shown.
    void set_for_editor(bool is_for_editor);

    /// Whether it has a lesson, a project or a program, so that it is shown unasked.
    [[nodiscard]] bool is_needed() const;

signals:
    void contents_changed();
    void project_page_wanted();
    void project_closed();
    void file_picked();
    void attempt_picked(std::size_t index);

private:
    void show_sections();
    void list_files();
    void list_attempts();
    void open_listed(int row);

    struct ListedFile {
        int file = 0;     // among the open ones
        fs::path header;  // empty for its source
        bool operator==(const ListedFile&) const = default;
    };

    OpenFiles& files_;
    Capturer& capturer_;
    QWidget* project_body_;
    QListWidget* file_list_;
    PlainTable* attempt_table_;
    SidebarSection* lesson_;
    SidebarSection* project_;
    SidebarSection* program_;
    SidebarSection* file_section_;
    SidebarSection* attempts_;
    std::vector<ListedFile> listed_;
    std::pair<std::size_t, const Results*> listed_attempts_;  // how many, and the last
    bool has_project_ = false;
    bool is_for_editor_ = true;
};

}  // namespace spillway::gui
