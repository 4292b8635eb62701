#pragma once

#include <QWidget>

#include "gui/session/project_browser.hpp"

class QAbstractButton;
class QLabel;
class QLineEdit;

namespace spillway::gui {

class ChartView;
class ListingView;

/// Beside the sidebar's list of a project's kernels: their chart, and the SASS of the selected one.
class ProjectPage : public QWidget {
    Q_OBJECT
public:
    explicit ProjectPage(ProjectBrowser& browser);

signals:
    void editor_wanted();
    void capture_wanted();

private:
    void show_state();
    void show_rows();
    void show_selection();
    /// `spot` is a place among those that are shown.
    void pick(std::optional<std::size_t> spot);

    ProjectBrowser& browser_;
    QLabel* problem_;
    QLabel* notes_;
    ChartView* chart_;
    QAbstractButton* all_spots_;
    QLineEdit* name_;
    QAbstractButton* open_;
    ListingView* sass_;
};

}  // namespace spillway::gui
