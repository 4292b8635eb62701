#include "gui/panels/kernel_tree.hpp"

#include <QHeaderView>

#include "engine/base/text.hpp"
#include "engine/report/kernel_columns.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {
namespace {

bool holds_numbers(KernelOrder column) {
    using enum KernelOrder;
    return column != name && column != limiter && column != arch && column != file;
}

}  // namespace

/// An index's id is 0 for a group, and otherwise one more than its group's row.
class KernelTree::Model : public QAbstractItemModel {
public:
    using QAbstractItemModel::QAbstractItemModel;

    void reset(std::shared_ptr<const KernelRows> shown) {
        beginResetModel();
        rows = std::move(shown);
        endResetModel();
    }

    [[nodiscard]] const ProjectKernel& kernel_at(const QModelIndex& index) const {
        return index.internalId() == 0 ? rows->groups[index.row()].kernels.front()
                                       : rows->groups[index.internalId() - 1].kernels[index.row()];
    }

    [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent) const override {
        const bool exists = row >= 0 && row < rowCount(parent) && column >= 0 && column < columnCount(parent);
        return exists ? createIndex(row, column, parent.isValid() ? static_cast<quintptr>(parent.row()) + 1 : 0)
                      : QModelIndex();
    }
    [[nodiscard]] QModelIndex parent(const QModelIndex& child) const override {
        return child.internalId() == 0 ? QModelIndex() : createIndex(static_cast<int>(child.internalId() - 1), 0);
    }
    [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
        if (!parent.isValid()) return static_cast<int>(rows->groups.size());
        const std::size_t count =
            parent.internalId() == 0 && parent.column() == 0 ? rows->groups[parent.row()].kernels.size() : 0;
        return count > 1 ? static_cast<int>(count) : 0;
    }
    [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override {
        return static_cast<int>(kernel_list_columns.size());
    }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const KernelOrder column = kernel_list_columns.at(index.column());
        const auto cell = [&] { return kernel_cell({*rows->project, kernel_at(index)}, column); };
        const int members = rowCount(index);
        switch (role) {
            case Qt::DisplayRole:
                if (members > 0) return qs(fmt("{} ({})", rows->groups[index.row()].name, format_number(members)));
                return shortened(qs(cell().text), 300);
            case Qt::ToolTipRole:
                return tool_tip(column == KernelOrder::file ? cell().text
                                                            : kernel_at(index).kernel->footprint.signature);
            case Qt::TextAlignmentRole: return headerData(index.column(), Qt::Horizontal, role);
            case Qt::ForegroundRole:
                return holds_numbers(column) && cell().is_alarming ? colours().warning : QVariant();
            default: return {};
        }
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override {
        const KernelOrder order = kernel_list_columns.at(section);
        const Column& column = kernel_heading(order);
        if (role == Qt::TextAlignmentRole)
            return static_cast<int>(Qt::AlignVCenter | (holds_numbers(order) ? Qt::AlignRight : Qt::AlignLeft));
        if (role == Qt::ToolTipRole) return tool_tip(column.about);
        return role == Qt::DisplayRole ? qs(column.short_heading(true)) : QVariant();
    }

    std::shared_ptr<const KernelRows> rows = std::make_shared<const KernelRows>();
};

KernelTree::KernelTree(ProjectBrowser& browser) : browser_(browser), model_(new Model(this)) {
    setObjectName("kernels");
    setAccessibleName("The project's kernels");
    setModel(model_);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    setTextElideMode(Qt::ElideMiddle);
    header()->setStretchLastSection(false);
    header()->setSectionsClickable(true);
    header()->setSortIndicatorShown(true);
    for (int i = 0; i < std::ssize(kernel_list_columns); ++i) {
        const KernelOrder order = kernel_list_columns.at(i);
        if (order == browser.arrangement().order) header()->setSortIndicator(i, Qt::AscendingOrder);
        const bool has_words = order == KernelOrder::file || order == KernelOrder::limiter;
        const int characters = has_words ? 18 : order == KernelOrder::spills || order == KernelOrder::stack ? 10 : 7;
        setColumnWidth(
            i, std::max(header()->sectionSizeHint(i), fontMetrics().horizontalAdvance(QString(characters, '0')) + 8));
    }
    connect(header(), &QHeaderView::sortIndicatorChanged, this, [this](int column, Qt::SortOrder direction) {
        Arrangement wanted = browser_.arrangement();
        wanted.order = kernel_list_columns.at(column);
        wanted.is_reversed = direction == Qt::DescendingOrder;
        browser_.arrange(wanted);
    });
    connect(&browser, &ProjectBrowser::selection_changed, this, [this] {
        if (browser_.selected().kernel == nullptr) clearSelection();
    });
    connect(&browser, &ProjectBrowser::rows_changed, this, &KernelTree::show_rows);
}

void KernelTree::show_rows() {
    model_->reset(browser_.rows());
    const KernelRows& rows = *model_->rows;
    setRootIsDecorated(browser_.arrangement().is_grouped);
    setColumnHidden(model_->columnCount({}) - 1, rows.project->files.front().file == rows.project->files.back().file);
    if (rows.groups.size() == 1) expand(model_->index(0, 0, {}));
    fit_names();
}

void KernelTree::fit_names() {
    setColumnWidth(0, std::max(viewport()->width() - header()->length() + columnWidth(0),
                               std::min(14 * fontMetrics().height(), viewport()->width() * 3 / 5)));
}

void KernelTree::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    fit_names();
}

void KernelTree::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTreeView::selectionChanged(selected, deselected);
    if (!selected.isEmpty()) browser_.select(model_->kernel_at(selected.front().topLeft()));
}

}  // namespace spillway::gui
