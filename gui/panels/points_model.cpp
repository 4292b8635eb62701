#include "gui/panels/points_model.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/sweep/caps.hpp"
#include "gui/charts/chart_data.hpp"
#include "gui/qt_text.hpp"
#include "gui/theme.hpp"

namespace spillway::gui {

void PointsModel::set_results(std::shared_ptr<const Results> results) {
    const bool same_rows =
        results && results_ && !results->points.empty() && results->points.size() == results_->points.size();
    if (!same_rows) beginResetModel();
    results_ = std::move(results);
    rate_ = results_ ? rate_of(*results_) : Measure::time;
    best_ = results_ ? best_point(*results_) : std::nullopt;
    if (!same_rows) return endResetModel();
    emit dataChanged(index(0, 0), index(rowCount({}) - 1, column_count - 1));
    emit headerDataChanged(Qt::Horizontal, rate, rate);
}

bool PointsModel::is_blank(Column column) const {
    if (!results_) return column == variant || column == rate;
    if (column == rate || column == time || column == spread)
        return !results_->gpu || (column == rate && rate_ == Measure::time);
    if (column == notes)
        return std::ranges::all_of(results_->points, [](const Point& point) { return comments_on(point).empty(); });
    if (column == status)
        return std::ranges::all_of(results_->points, [&](const Point& point) {
            return !results_->gpu && point.status == Status::not_launched;
        });
    return column == variant &&
           std::ranges::all_of(results_->points, [](const Point& point) { return point.variant.empty(); });
}

int PointsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !results_ ? 0 : static_cast<int>(results_->points.size());
}

int PointsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : column_count;
}

std::optional<double> PointsModel::number(const Point& point, Column column) const {
    switch (column) {
        case cap: return point.cap.value_or(std::numeric_limits<int>::max());
        case registers: return value_of(point, Measure::registers);
        case occupancy: return point.occupancy.transform([](const Occupancy& known) { return known.fraction; });
        case rate: return value_of(point, rate_);
        case time: return value_of(point, Measure::time);
        case spread: return point.times.transform(&Times::relative_spread);
        case stack: return value_of(point, Measure::stack);
        case spill_stores: return value_of(point, Measure::spill_stores);
        case spill_loads: return value_of(point, Measure::spill_loads);
        default: return std::nullopt;
    }
}

std::string PointsModel::text(const Point& point, Column column) const {
    switch (column) {
        case variant: return to_string(point.variant);
        case cap: return to_string(point.cap);
        case notes: return replace_all(comments_on(point), "\n", " ");
        case status:
            if (best_ && &point == &results_->points[*best_]) return "fastest";
            return point.is_pending ? "\u2026" : replace_all(status_names[point.status], "_", " ");
        case occupancy:
        case spread: return number(point, column).transform(format_percent).value_or("");
        default: return number(point, column).transform(format_number).value_or("");
    }
}

QVariant PointsModel::data(const QModelIndex& index, int role) const {
    const Point& point = results_->points.at(index.row());
    const auto column = static_cast<Column>(index.column());
    const bool is_text = column == variant || column == status || column == notes;
    const auto value = number(point, column);
    switch (role) {
        case Qt::DisplayRole: return qs(text(point, column));
        case Qt::ToolTipRole: return tool_tip(point_details(point));
        case Qt::TextAlignmentRole:
            return static_cast<int>(Qt::AlignVCenter | (is_text ? Qt::AlignLeft : Qt::AlignRight));
        case Qt::ForegroundRole:
            if (point.status != Status::ok && point.status != Status::not_launched) return colours().error;
            return (column == spill_stores || column == spill_loads) && value > 0 ? colours().warning : QVariant();
        case Qt::FontRole: {
            QFont font;
            font.setBold(best_ == index.row());
            return font;
        }
        case sort_role: return is_text ? qs(text(point, column)) : value ? QVariant(*value) : QVariant();
        case bar_role:
            return column == rate && value && best_ ? std::min(1.0, *value / *number(results_->points[*best_], rate))
                                                    : QVariant();
        default: return {};
    }
}

QVariant PointsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr std::array<std::pair<const char*, const char*>, column_count> headers{
        {{"Variant", "The defines that were varied"},
         {"Cap", "The most registers that a thread may use"},
         {"Regs", "Registers a thread"},
         {"Occ.", "Theoretical occupancy"},
         {"", "The declared work over the median time"},
         {"ms", "The median time of a launch"},
         {"Spread", "Between the quartiles, as a share of the median"},
         {"Status", ""},
         {"Stack", "The stack frame, bytes"},
         {"Spill st.", "Spill stores, bytes"},
         {"Spill ld.", "Spill loads, bytes"},
         {"Notes", ""}}};
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole && (section == status || section == notes))
        return static_cast<int>(Qt::AlignLeft | Qt::AlignVCenter);
    if (role == Qt::ToolTipRole) return QString(headers.at(section).second);
    if (role != Qt::DisplayRole) return {};
    return section == rate ? qs(title_of(rate_)) : QString(headers.at(section).first);
}

}  // namespace spillway::gui
