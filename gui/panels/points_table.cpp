#include "gui/panels/points_table.hpp"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>

#include "gui/theme.hpp"

namespace spillway::gui {
namespace {

class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QRectF bar = option.rect.adjusted(0, 2, 0, -2);
        bar.setWidth(bar.width() * index.data(PointsModel::bar_role).toDouble());
        painter->fillRect(bar, with_alpha(colours().accent, 55));
        QStyledItemDelegate::paint(painter, option, index);
    }
};

}  // namespace

PointsTable::PointsTable(Sweeper& sweeper)
    : sweeper_(sweeper), points_(new PointsModel(this)), sorted_(new QSortFilterProxyModel(this)) {
    setObjectName("points");
    setAccessibleName("Points");
    sorted_->setSourceModel(points_);
    sorted_->setSortRole(PointsModel::sort_role);
    setModel(sorted_);
    setItemDelegateForColumn(PointsModel::rate, new BarDelegate(this));
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setWordWrap(false);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(0);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setResizeContentsPrecision(100);
    horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    setSortingEnabled(true);
    connect(horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &PointsTable::refresh);
    connect(&sweeper, &Sweeper::changed, this, &PointsTable::refresh);
    connect(&sweeper, &Sweeper::selection_changed, this, &PointsTable::show_selection);
    refresh();
}

void PointsTable::refresh() {
    points_->set_results(sweeper_.results());
    for (int column = 0; column < PointsModel::column_count; ++column) {
        setColumnHidden(column, points_->is_blank(static_cast<PointsModel::Column>(column)));
        // Qt would leave room for the sort arrow in every heading.
        const int heading =
            fontMetrics().horizontalAdvance(points_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString());
        const int arrow = horizontalHeader()->sortIndicatorSection() == column ? 22 : 0;
        setColumnWidth(column, std::max(sizeHintForColumn(column) + 4, heading + arrow + 12));
    }
}

void PointsTable::show_selection() {
    const QScopedValueRollback following(is_following_, true);
    const auto point = sweeper_.selection();
    if (!point) return selectionModel()->clear();
    setCurrentIndex(sorted_->mapFromSource(points_->index(static_cast<int>(*point), PointsModel::cap)));
}

void PointsTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    // Taking the focus makes the first row current without selecting it, which is no pick.
    QMetaObject::invokeMethod(
        this,
        [this, by_user = !is_following_] {
            if (by_user && selectionModel()->hasSelection()) sweeper_.pick(sorted_->mapToSource(currentIndex()).row());
        },
        Qt::QueuedConnection);
}

}  // namespace spillway::gui
