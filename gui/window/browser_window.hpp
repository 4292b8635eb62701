#pragma once

#include <QDialog>

#include "gui/session/project_browser.hpp"

class QAbstractButton;
class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;

namespace spillway::gui {

class ChartView;
class ListingView;

/// The kernel browser: all the kernels of a binary or a project, in a window beside the main one.
class BrowserWindow : public QDialog {
    Q_OBJECT
public:
    BrowserWindow(OpenFiles& files, const fs::path& path, QWidget* parent);

    [[nodiscard]] ProjectBrowser& browser() { return browser_; }

private:
    /// `spot` is a place among those that are shown.
    void arrange(std::optional<std::size_t> spot = {});
    void show_state();
    void show_rows();
    void show_selection();
    void open_in_editor();

    ProjectBrowser browser_;
    QLineEdit* words_;
    QComboBox* arch_;
    QCheckBox* grouped_;
    QAbstractButton* all_spots_;
    QLabel* summary_;
    QLabel* problem_;
    QLabel* notes_;
    ChartView* chart_;
    QLineEdit* name_;
    QAbstractButton* open_;
    ListingView* sass_;
};

}  // namespace spillway::gui
