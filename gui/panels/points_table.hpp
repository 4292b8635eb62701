#pragma once

#include <QTableView>

#include "gui/model/sweeper.hpp"
#include "gui/panels/points_model.hpp"

class QSortFilterProxyModel;

namespace spillway::gui {

class PointsTable : public QTableView {
public:
    explicit PointsTable(Sweeper& sweeper);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    void refresh();
    void show_selection();

    Sweeper& sweeper_;
    PointsModel* points_;
    QSortFilterProxyModel* sorted_;
    bool is_following_ = false;
};

}  // namespace spillway::gui
