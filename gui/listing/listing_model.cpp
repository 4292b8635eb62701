#include "gui/listing/listing_model.hpp"

#include "engine/base/text.hpp"
#include "gui/qt_text.hpp"

namespace spillway::gui {
namespace {

std::string origin_of(const ListingLine& line) {
    std::vector<std::string> places;
    if (!line.header_place.empty()) places.push_back(line.header_place);
    for (const int number : line.source_lines) places.push_back(fmt("line {}", number));
    std::string text = places.empty() ? "" : "From " + join(places, ", inlined at ") + ".";
    if (line.local != LocalAccess::none)
        text += line.local == LocalAccess::load ? " Loads from local memory." : " Stores to local memory.";
    return text;
}

}  // namespace

void ListingModel::set_listing(std::shared_ptr<const Listing> listing) {
    beginResetModel();
    listing_ = std::move(listing);
    endResetModel();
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
    if (role == Qt::ToolTipRole) return tool_tip(origin_of(line));
    if (role != Qt::DisplayRole) return {};
    switch (index.column()) {
        case source_column: return line.source_lines.empty() ? QString() : QString::number(line.source_lines.front());
        case address_column: return line.address ? qs(fmt("{:04x}", *line.address)) : QString();
        default: return qs(line.kind == LineKind::label ? line.text : "  " + line.text);
    }
}

}  // namespace spillway::gui
