#pragma once

#include <QTableView>
#include <optional>
#include <string>
#include <vector>

#include "engine/table/table.hpp"

class QMenu;
class QSortFilterProxyModel;

namespace spillway::gui {

/// A compact, sortable table of text and numbers, with one selected row. Rows count as in its data. Empty columns are
/// hidden.
class PlainTable : public QTableView {
    Q_OBJECT

public:
    explicit PlainTable(const QString& name);

    void show_data(Table contents);
    /// Until the user sorts it, the rows rise by the first of these columns that has values.
    void sort_at_first_by(std::vector<std::string> columns) { first_order_ = std::move(columns); }
    /// Selects a row without saying that it was picked.
    void select(std::optional<std::size_t> row);
    [[nodiscard]] std::size_t row_of(const QModelIndex& index) const;
    [[nodiscard]] const Table& contents() const;

    /// Adds an entry for each column, which sorts as a click on its heading does.
    void add_sorting(QMenu& menu);

signals:
    void picked(std::size_t row);
    /// By a click with Ctrl, which leaves the selection as it is.
    void second_picked(std::size_t row);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    class Model;

    void sort_as_at_first();
    void fit_columns();
    [[nodiscard]] int width_of_cells(int column) const;

    Model* model_;
    QSortFilterProxyModel* sorted_;
    std::vector<std::string> first_order_;
    int first_sorted_column_ = -1;
    bool is_following_ = false;
};

}  // namespace spillway::gui
