#include "gui/listing/diff_view.hpp"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/listing/code_painting.hpp"

namespace spillway::gui {
namespace {

enum DiffColumn { before_line_column, before_column, sign_column, after_line_column, after_column, column_count };

bool is_code(const QModelIndex& index) {
    return index.column() == before_column || index.column() == after_column;
}

QString sign_of(Difference difference) {
    switch (difference) {
        case Difference::added: return "+";
        case Difference::removed: return "\u2212";
        case Difference::changed: return "\u2260";
        case Difference::moved: return "\u2195";
        default: return {};
    }
}

}  // namespace

class DiffView::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void reset(std::shared_ptr<const Alignment> shown, bool is_folded) {
        beginResetModel();
        alignment = std::move(shown);
        folded = is_folded;
        rows_.clear();
        const auto near = alignment ? near_differences(alignment->rows) : std::vector<bool>();
        for (std::size_t i = 0; i < near.size(); ++i) {
            if (!near[i] && folded) continue;
            if (folded && (i == 0 || !near[i - 1])) rows_.push_back(nullptr);
            rows_.push_back(&alignment->rows[i]);
        }
        endResetModel();
    }

    /// A run of rows starts with the source line of its first difference.
    [[nodiscard]] std::string heading_at(int row) const {
        for (++row; row < rowCount({}) && row_at(row) != nullptr; ++row) {
            const ListingLine* line = line_at(row, row_at(row)->after ? after_column : before_column);
            if (matters(row_at(row)->difference) && line->origin)
                return fmt("{}: {}", describe(line->location()), alignment->source_lines.at(line->location()));
        }
        return "\u22EF";
    }

    /// Null for a heading.
    [[nodiscard]] const DiffRow* row_at(int row) const { return rows_.at(row); }

    [[nodiscard]] const ListingLine* line_at(int row, int column) const {
        const DiffRow* entry = row_at(row);
        if (entry != nullptr && column < sign_column && entry->before) return &alignment->before->at(*entry->before);
        return entry != nullptr && column > sign_column && entry->after ? &alignment->after->at(*entry->after)
                                                                        : nullptr;
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(rows_.size());
    }
    [[nodiscard]] int columnCount(const QModelIndex&) const override { return column_count; }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const DiffRow* entry = row_at(index.row());
        const ListingLine* line = line_at(index.row(), index.column());
        if (role == Qt::DisplayRole && entry == nullptr) return qs(heading_at(index.row()));
        if (role == Qt::DisplayRole && index.column() == sign_column) return sign_of(entry->difference);
        if (role == Qt::DisplayRole && line != nullptr)
            return qs(is_code(index) ? line->text : line->origin ? std::to_string(line->location().line()) : "");
        if (role != Qt::ToolTipRole || entry == nullptr) return {};
        return tool_tip(line == nullptr ? difference_names[entry->difference] : line->text + "\n" + describe(*line));
    }

    std::shared_ptr<const Alignment> alignment;
    Language language = Language::sass;
    bool folded = false;

private:
    std::vector<const DiffRow*> rows_;
};

class DiffView::Delegate : public QStyledItemDelegate {
public:
    explicit Delegate(Model& model) : QStyledItemDelegate(&model), model_(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Colours scheme = colours();
        const DiffRow* entry = model_.row_at(index.row());
        const ListingLine* line = model_.line_at(index.row(), index.column());
        painter->save();
        painter->setClipRect(option.rect);
        painter->fillRect(option.rect, line == nullptr ? option.palette.alternateBase() : scheme.background);
        if (line != nullptr && matters(entry->difference))
            painter->fillRect(option.rect, with_alpha(index.column() < sign_column ? scheme.error : scheme.good,
                                                      entry->difference == Difference::changed ? 22 : 45));
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, with_alpha(scheme.accent, 45));
        if (entry != nullptr && entry->difference == Difference::moved) painter->setOpacity(0.75);
        painter->setPen(index.column() == sign_column && entry != nullptr ? scheme.text : scheme.faint_text);
        painter->setFont(option.font);
        if (entry == nullptr)  // each cell draws its part of the one line
            painter->drawText(QRect(4, option.rect.top(), option.rect.right(), option.rect.height()),
                              Qt::AlignVCenter | Qt::TextSingleLine, index.data().toString());
        else if (line != nullptr && is_code(index))
            paint_code(*painter, option, *line, model_.language);
        else
            painter->drawText(option.rect, Qt::AlignCenter, index.data().toString());
        painter->restore();
    }

private:
    const Model& model_;
};

DiffView::DiffView() : model_(new Model(this)) {
    setObjectName("diff");
    setAccessibleName("Differences from the pinned build");
    setModel(model_);
    setItemDelegate(new Delegate(*model_));
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
        header->hide();
        header->setMinimumSectionSize(0);
    }
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    for (const DiffColumn column : {before_line_column, sign_column, after_line_column})
        horizontalHeader()->setSectionResizeMode(column, QHeaderView::Fixed);
    setFont(code_font());
}

void DiffView::show_alignment(std::shared_ptr<const Alignment> alignment, Language language, bool folded) {
    if (alignment == model_->alignment && folded == model_->folded) return;
    model_->language = language;
    model_->reset(std::move(alignment), folded);
    fit_columns();
}

void DiffView::go_to_next_difference() {
    const int count = model_->rowCount({});
    const auto differs = [&](int row) {
        return row >= 0 && model_->row_at(row) != nullptr && matters(model_->row_at(row)->difference);
    };
    for (int step = 1; step <= count; ++step) {
        const int row = (currentIndex().row() + step) % count;
        if (!differs(row) || differs(row - 1)) continue;
        setCurrentIndex(model_->index(row, sign_column));
        return scrollTo(currentIndex(), PositionAtCenter);
    }
}

void DiffView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (const ListingLine* line = current.isValid() ? model_->line_at(current.row(), after_column) : nullptr)
        emit picked(link_of(*line));
}

void DiffView::fit_columns() {
    verticalHeader()->setDefaultSectionSize(fontMetrics().height());
    setColumnWidth(sign_column, 2 * fontMetrics().horizontalAdvance('0'));
    for (const DiffColumn column : {before_line_column, after_line_column})
        setColumnWidth(column, 4 * fontMetrics().horizontalAdvance('0'));
}

void DiffView::changeEvent(QEvent* event) {
    QTableView::changeEvent(event);
    if (event->type() == QEvent::FontChange) fit_columns();
}

}  // namespace spillway::gui
