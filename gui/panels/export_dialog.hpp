#pragma once

#include <QDialog>

#include "gui/charts/chart_export.hpp"

class QCheckBox;
class QDoubleSpinBox;
class QLabel;
class QPushButton;

namespace spillway::gui {

/// Asks for a picture's size and font size, and shows the chart as it will be written.
class ExportDialog : public QDialog {
public:
    ExportDialog(ChartData chart, QWidget* parent);

    [[nodiscard]] PictureLayout picture_layout() const;

private:
    void set_layout(const PictureLayout& layout);
    void show_preview();

    ChartData data_;
    QDoubleSpinBox* width_;
    QDoubleSpinBox* height_;
    QDoubleSpinBox* font_size_;
    QCheckBox* title_;
    QLabel* preview_;
    QPushButton* save_ = nullptr;
};

}  // namespace spillway::gui
