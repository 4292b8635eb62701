#pragma once

#include <QWidget>

#include "gui/session/workbench.hpp"

class QAbstractButton;
class QLabel;
class QStackedWidget;

namespace spillway::gui {

class ChartView;
class PlainTable;

/// What optimizing is doing or has found: one number, and under it the chart of candidates or the review.
class OptimizePanel : public QWidget {
    Q_OBJECT

public:
    explicit OptimizePanel(Workbench& bench);

signals:
    void report_wanted();
    void closed();

private:
    void apply();
    void refresh();

    Workbench& bench_;
    QLabel* headline_;
    QLabel* details_;
    QAbstractButton* review_;
    QAbstractButton* apply_;
    QAbstractButton* report_;
    QAbstractButton* close_;
    QStackedWidget* pages_;
    ChartView* chart_;
    PlainTable* rejected_;
    std::optional<Result<>> applied_;
};

}  // namespace spillway::gui
