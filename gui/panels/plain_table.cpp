#include "gui/panels/plain_table.hpp"

#include <QContextMenuEvent>
#include <QHeaderView>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>
#include <algorithm>

#include "engine/base/background_free.hpp"
#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

constexpr int bar_role = Qt::UserRole;
constexpr int parts_role = Qt::UserRole + 1;

/// Compares the cells themselves, which is several times quicker than through their variants.
class SortedRows : public QSortFilterProxyModel {
public:
    SortedRows(const Table& contents, QObject* parent) : QSortFilterProxyModel(parent), contents_(contents) {}

protected:
    [[nodiscard]] bool lessThan(const QModelIndex& left, const QModelIndex& right) const override {
        return sorts_before(contents_.rows[left.row()].cells[left.column()],
                            contents_.rows[right.row()].cells[right.column()]);
    }

private:
    const Table& contents_;
};

class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QRectF bar = option.rect.adjusted(0, 2, 0, -2);
        paint_bar(*painter, bar, index.data(parts_role).value<std::vector<double>>());
        bar.setWidth(bar.width() * std::clamp(index.data(bar_role).toDouble(), 0.0, 1.0));
        painter->fillRect(bar, with_alpha(colours().accent, 55));
        QStyledItemDelegate::paint(painter, option, index);
    }

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const int for_parts = index.data(parts_role).isValid() ? 6 * option.fontMetrics.height() : 0;
        return QStyledItemDelegate::sizeHint(option, index).expandedTo({for_parts, 0});
    }

    /// Words keep their distance from the number before them.
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        if (index.column() > 0 && option->displayAlignment.testFlag(Qt::AlignLeft)) option->text.prepend("  ");
    }
};

}  // namespace

class PlainTable::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// The selection stays if the table keeps its size.
    void reset(Table shown) {
        const bool keeps_size = !shown.rows.empty() && shown.rows.size() == contents.rows.size() &&
                                shown.columns.size() == contents.columns.size();
        if (!keeps_size) beginResetModel();
        std::swap(contents, shown);
        if (shown.rows.size() > 1000) free_in_background(std::move(shown));
        if (!keeps_size) return endResetModel();
        emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
        emit headerDataChanged(Qt::Horizontal, 0, columnCount({}) - 1);
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(contents.rows.size());
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(contents.columns.size());
    }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const TableRow& row = contents.rows.at(index.row());
        const Cell& cell = row.cells.at(index.column());
        switch (role) {
            case Qt::DisplayRole: return shortened(qs(cell.text), 200);
            case Qt::ToolTipRole: return tool_tip(row.about);
            case Qt::TextAlignmentRole:
                return static_cast<int>(Qt::AlignVCenter | (cell.number ? Qt::AlignRight : Qt::AlignLeft));
            case Qt::ForegroundRole: return cell.is_alarming ? colours().warning : QVariant();
            case Qt::FontRole: {
                QFont font;
                font.setBold(row.is_bold);
                return font;
            }
            case bar_role: return cell.bar;
            case parts_role: return cell.bar_parts.empty() ? QVariant() : QVariant::fromValue(cell.bar_parts);
            default: return {};
        }
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || section >= columnCount({})) return {};
        if (role == Qt::TextAlignmentRole) {
            const bool has_numbers = contents.is_numeric(section);
            return static_cast<int>(Qt::AlignVCenter | (has_numbers ? Qt::AlignRight : Qt::AlignLeft));
        }
        if (role == Qt::DecorationRole && section > 0 &&
            !contents.is_numeric(section)) {  // level with the cells' words
            QPixmap gap(space::tight, 1);
            gap.fill(Qt::transparent);
            return gap;
        }
        if (role == Qt::ToolTipRole) return tool_tip(contents.columns[section].about);
        return role == Qt::DisplayRole ? qs(contents.columns[section].short_heading(false)) : QVariant();
    }

    Table contents;
};

PlainTable::PlainTable(const QString& name) : model_(new Model(this)), sorted_(new SortedRows(model_->contents, this)) {
    setObjectName(name);
    setAccessibleName(name);
    sorted_->setSourceModel(model_);
    setModel(sorted_);
    setItemDelegate(new BarDelegate(this));
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setWordWrap(false);
    setTextElideMode(Qt::ElideMiddle);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(0);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setMinimumSectionSize(0);
    horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    setSortingEnabled(true);
    connect(horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &PlainTable::fit_columns);
}

void PlainTable::show_data(Table contents) {
    if (contents == model_->contents) return;
    const QScopedValueRollback following(is_following_, true);
    model_->reset(std::move(contents));
    sort_as_at_first();
    fit_columns();
}

void PlainTable::sort_as_at_first() {
    if (first_order_.empty() || horizontalHeader()->sortIndicatorSection() != first_sorted_column_ ||
        horizontalHeader()->sortIndicatorOrder() != Qt::AscendingOrder)
        return;
    const Table& table = model_->contents;
    first_sorted_column_ = -1;
    for (const std::string& name : first_order_ | std::views::reverse)
        for (const auto& [index, column] : std::views::enumerate(table.columns))
            if (column.name == name && !table.is_empty(index)) first_sorted_column_ = static_cast<int>(index);
    if (horizontalHeader()->sortIndicatorSection() != first_sorted_column_)
        sortByColumn(first_sorted_column_, Qt::AscendingOrder);
}

/// Measuring a cell is slow, so of the first rows only the bold ones and those with the longest texts are measured.
int PlainTable::width_of_cells(int column) const {
    constexpr int most_rows = 1000;
    constexpr std::size_t most_measured = 12;
    const std::vector<TableRow>& rows = model_->contents.rows;
    std::vector<std::pair<std::size_t, int>> lengths;
    for (int row = 0; row < std::min(model_->rowCount({}), most_rows); ++row)
        lengths.emplace_back(rows[row].is_bold ? SIZE_MAX : rows[row].cells[column].text.size(), row);
    std::vector<std::pair<std::size_t, int>> longest(std::min(lengths.size(), most_measured));
    std::ranges::partial_sort_copy(lengths, longest, std::greater());
    int width = 0;
    for (const auto& [length, row] : longest)
        width = std::max(width, sizeHintForIndex(sorted_->mapFromSource(model_->index(row, column))).width());
    return width;
}

void PlainTable::fit_columns() {
    const Table& contents = model_->contents;
    for (int column = 0; column < model_->columnCount({}); ++column) {
        setColumnHidden(column, contents.is_empty(column));
        if (isColumnHidden(column)) continue;
        // Qt would leave room for the sort arrow in every heading.
        const int arrow = horizontalHeader()->sortIndicatorSection() == column ? 22 : 0;
        setColumnWidth(column,
                       std::max(std::min(width_of_cells(column) + 4, column == 0 ? 8 * fontMetrics().height() : 2000),
                                fontMetrics().horizontalAdvance(qs(contents.columns[column].short_heading(false))) +
                                    arrow + space::large));
    }
}

void PlainTable::select(std::optional<std::size_t> row) {
    const QScopedValueRollback following(is_following_, true);
    if (!row || std::cmp_greater_equal(*row, model_->rowCount({}))) return selectionModel()->clear();
    int column = 0;
    while (column + 1 < model_->columnCount({}) && isColumnHidden(column)) ++column;
    const QModelIndex wanted = sorted_->mapFromSource(model_->index(static_cast<int>(*row), column));
    if (wanted.row() != currentIndex().row() || !selectionModel()->hasSelection()) setCurrentIndex(wanted);
}

std::size_t PlainTable::row_of(const QModelIndex& index) const {
    return sorted_->mapToSource(index).row();
}

const Table& PlainTable::contents() const {
    return model_->contents;
}

/// A row that was selected before the table had its height would otherwise hide those above it.
void PlainTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    if (event->size().height() <= event->oldSize().height() || !selectionModel()->hasSelection()) return;
    verticalScrollBar()->setValue(
        std::min(verticalScrollBar()->value(), currentIndex().row() + 1 - (viewport()->height() / rowHeight(0))));
}

void PlainTable::mousePressEvent(QMouseEvent* event) {
    if (!event->modifiers().testFlag(Qt::ControlModifier)) return QTableView::mousePressEvent(event);
    if (const QModelIndex index = indexAt(event->pos()); index.isValid()) emit second_picked(row_of(index));
}

void PlainTable::add_sorting(QMenu& menu) {
    for (int column = 0; column < model_->columnCount({}); ++column) {
        if (isColumnHidden(column)) continue;
        const bool is_rising = horizontalHeader()->sortIndicatorSection() == column &&
                               horizontalHeader()->sortIndicatorOrder() == Qt::AscendingOrder;
        const QString heading = qs(model_->contents.columns[column].short_heading(false)).replace("&", "&&");
        menu.addAction(heading + (is_rising ? ", falling" : ""), this,
                       [=, this] { sortByColumn(column, is_rising ? Qt::DescendingOrder : Qt::AscendingOrder); });
    }
}

void PlainTable::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("Sort by")->setEnabled(false);
    add_sorting(*menu);
    menu->popup(event->globalPos());
}

void PlainTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (is_following_) return;
    // Taking the focus makes the first row current without selecting it, which is no pick.
    QMetaObject::invokeMethod(
        this,
        [this] {
            if (selectionModel()->hasSelection()) emit picked(row_of(currentIndex()));
        },
        Qt::QueuedConnection);
}

}  // namespace spillway::gui
