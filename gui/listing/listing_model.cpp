#include "gui/listing/listing_model.hpp"

#include "engine/base/text.hpp"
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

QVariant ListingModel::data(const QModelIndex& index, int role) const {
    const ListingLine& line = listing().at(index.row());
    const RegisterUse* use = use_at(index.row());
    if (role == Qt::ToolTipRole)
        return tool_tip(index.column() == live_column && use != nullptr
                            ? fmt("{} live: {}", use->count(), to_string(use->live))
                            : describe(line));
    if (role != Qt::DisplayRole) return {};
    switch (index.column()) {
        case source_column: return qs(file_.label_of(line));
        case address_column: return line.address ? qs(fmt("{:04x}", *line.address)) : QString();
        case live_column: return use != nullptr ? QString::number(use->count()) : QString();
        default: return qs(line.text);
    }
}

}  // namespace spillway::gui
