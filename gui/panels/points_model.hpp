#pragma once

#include <QAbstractTableModel>

#include "engine/sweep/measures.hpp"

namespace spillway::gui {

class PointsModel : public QAbstractTableModel {
public:
    enum Column {
        variant,
        cap,
        registers,
        occupancy,
        rate,
        time,
        spread,
        status,
        stack,
        spill_stores,
        spill_loads,
        notes,
        column_count
    };
    /// A number where the column has one, and text where it has not.
    static constexpr int sort_role = Qt::UserRole;
    /// How much of the cell a bar behind the number fills.
    static constexpr int bar_role = Qt::UserRole + 1;

    using QAbstractTableModel::QAbstractTableModel;

    void set_results(std::shared_ptr<const Results> results);
    /// Whether no point has anything to show in it.
    [[nodiscard]] bool is_blank(Column column) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] std::optional<double> number(const Point& point, Column column) const;
    [[nodiscard]] std::string text(const Point& point, Column column) const;

    std::shared_ptr<const Results> results_;
    Measure rate_ = Measure::time;
    std::optional<std::size_t> best_;
};

}  // namespace spillway::gui
