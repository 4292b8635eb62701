#pragma once

#include <QSplitter>
#include <map>

#include "gui/window/layout.hpp"
#include "gui/window/panel_tabs.hpp"

namespace spillway::gui {

/// The editor and its panels, and beside them one of the three workspaces. Each place has a page for each open file.
/// The window places the pages of the gauges and of the lesson.
class Workspaces : public QWidget {
    Q_OBJECT

public:
    explicit Workspaces(QWidget* file_tabs);

    [[nodiscard]] QStackedWidget& gauges() const { return *gauges_; }
    [[nodiscard]] QStackedWidget& sources() const { return *sources_; }
    [[nodiscard]] QStackedWidget& pages(PanelId id) const { return *pages_.at(id); }
    /// The current file's that are in front, from left to right.
    [[nodiscard]] QList<QWidget*> front_panels() const;

    [[nodiscard]] Workspace current() const { return layout_.workspace; }
    void show_workspace(Workspace workspace);
    /// Goes to the panel's workspace too.
    void bring_forward(PanelId id);
    void fold_focused_panel();
    void widen_editor(double share);

    [[nodiscard]] WindowLayout arrangement();
    void arrange(const WindowLayout& layout);

signals:
    /// Also where the one that was asked for was the current one already.
    void workspace_shown();
    void lesson_wanted();

private:
    /// Something above some tabs.
    struct Side {
        QSplitter* splitter = nullptr;
        PanelTabs* tabs = nullptr;
    };

    [[nodiscard]] Side make_side(QWidget* top, std::optional<Workspace> workspace);
    [[nodiscard]] const Side& right() const { return rights_.at(std::to_underlying(current())); }
    void note_tabs();
    void apply_layout();
    void follow_splitter(QSplitter* splitter, const std::function<double&()>& share, int part);

    QStackedWidget* gauges_;
    QStackedWidget* sources_;
    std::map<PanelId, QStackedWidget*> pages_;
    QSplitter* halves_;
    QStackedWidget* right_pages_;
    Side left_;
    std::vector<Side> rights_;
    WindowLayout layout_;
};

}  // namespace spillway::gui
