#include "gui/listing/listing_model.hpp"

#include "engine/base/text.hpp"
#include "engine/listing/control.hpp"
#include "engine/report/profile_tables.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/listing/code_painting.hpp"

namespace spillway::gui {
int ShownFile::line_of(const ListingLine& row) const {
    const auto own = std::ranges::find(row.locations(), header, &Location::header);
    return own == row.locations().end() ? 0 : own->line();
}

std::string ShownFile::label_of(const ListingLine& row) const {
    if (const int line = line_of(row); line > 0) return std::to_string(line);
    const Location& location = row.location();
    return (location.is_known() && location.header.empty() ? source_name + ":" : "") + to_string(location);
}

void ListingModel::set_listing(std::shared_ptr<const Listing> listing) {
    beginResetModel();
    listing_ = std::move(listing);
    pressure_ = nullptr;
    time_ = nullptr;
    flow_ = nullptr;
    endResetModel();
}

void ListingModel::set_pressure(std::shared_ptr<const Pressure> pressure) {
    pressure_ = std::move(pressure);
}

const RegisterUse* ListingModel::use_at(int row) const {
    return pressure_ && listing().at(row).kind == LineKind::instruction ? &pressure_->at(row) : nullptr;
}

const Listing& ListingModel::listing() const {
    static const Listing none;
    return listing_ ? *listing_ : none;
}

int ListingModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(listing().size());
}

int ListingModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : column_count;
}

std::string ListingModel::loop_summary(int row) const {
    return flow_ && flow_->loops.contains(row) ? flow_->loops.at(row) : "";
}

QVariant ListingModel::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr auto headings = std::to_array<std::pair<const char*, const char*>>(
        {{"Line", "The source line"},
         {"Addr", "The instruction's address"},
         {"Time", "Its share of the samples, split by stall reason"},
         {"Live", "Live registers"},
         {"Stall", "Cycles before the warp may issue again; y if it yields to other warps"},
         {"Sets", "The scoreboard that it sets until its result is written; r for that until its operands are read"},
         {"Waits", "The scoreboards that it waits on"},
         {"", "Branches"},
         {"Instruction", ""}});
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignVCenter | (section == code_column ? Qt::AlignLeft : Qt::AlignRight));
    if (role == Qt::ToolTipRole) return tool_tip(headings.at(section).second);
    return role == Qt::DisplayRole ? headings.at(section).first : QVariant();
}

std::string ListingModel::about(int row, int column) const {
    const ListingLine& line = listing().at(row);
    if (line.kind != LineKind::instruction) return loop_summary(row);
    if (const RegisterUse* use = use_at(row); use != nullptr && column == live_column)
        return fmt("{} live: {}", use->count(), to_string(use->live));
    if (time_ && column == time_column) return describe(time_->rows[row]);
    return line.control && column >= stall_column && column <= waits_column ? describe(*line.control) : describe(line);
}

QVariant ListingModel::data(const QModelIndex& index, int role) const {
    if (role == Qt::ToolTipRole) return tool_tip(about(index.row(), index.column()));
    if (role != Qt::DisplayRole) return {};
    const ListingLine& line = listing().at(index.row());
    const RegisterUse* use = use_at(index.row());
    const double share = time_ ? time_->rows[index.row()].total() : 0;
    const Control control = line.control.value_or(Control{});
    switch (index.column()) {
        case source_column: return qs(file_.label_of(line));
        case address_column: return line.address ? qs(fmt("{:04x}", *line.address)) : QString();
        case time_column: return share >= 0.001 ? qs(format_share(share)) : QString();
        case live_column: return use != nullptr ? QString::number(use->count()) : QString();
        case stall_column:
            return line.control ? qs(fmt("{}{}", control.stall_cycles, control.yields ? "y" : " ")) : QString();
        case sets_column:
            return qs((control.read_scoreboard ? fmt("r{} ", *control.read_scoreboard) : "") +
                      (control.write_scoreboard ? std::to_string(*control.write_scoreboard) : " "));
        case waits_column: return qs(to_string(control.waits)).remove(',');
        case branch_column: return QString();
        default: return qs(line.text);
    }
}

}  // namespace spillway::gui
