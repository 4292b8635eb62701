#pragma once

#include <QTableView>
#include <optional>
#include <string>
#include <vector>

class QMenu;
class QSortFilterProxyModel;

namespace spillway::gui {

struct Cell {
    std::string text;
    std::optional<double> number;  // aligns it to the right, and is what it sorts by
    double bar = 0;                // how much of the cell a bar behind the text fills
    bool is_alarming = false;
    bool operator==(const Cell&) const = default;
};

struct Heading {
    std::string text;
    std::string about;
    bool operator==(const Heading&) const = default;
};

struct TableRow {
    std::vector<Cell> cells;
    std::string about;
    bool is_bold = false;
    bool operator==(const TableRow&) const = default;
};

/// What a table shows. A column in which every cell is empty is hidden.
struct TableData {
    std::vector<Heading> headings;
    std::vector<TableRow> rows;
    bool operator==(const TableData&) const = default;
};

/// An empty cell for what is not known.
[[nodiscard]] Cell number_cell(std::optional<double> number);
[[nodiscard]] Cell percent_cell(std::optional<double> fraction);

/// A compact, sortable table of text and numbers, with one selected row. Rows count as in its data.
class PlainTable : public QTableView {
    Q_OBJECT

public:
    explicit PlainTable(const QString& name);

    void show_data(TableData contents);
    /// Selects a row without saying that it was picked.
    void select(std::optional<std::size_t> row);
    /// Adds an entry for each column, which sorts as a click on its heading does.
    void add_sorting(QMenu& menu);

signals:
    void picked(std::size_t row);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    class Model;

    void fit_columns();

    Model* model_;
    QSortFilterProxyModel* sorted_;
    bool is_following_ = false;
};

}  // namespace spillway::gui
