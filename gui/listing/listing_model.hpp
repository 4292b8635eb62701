#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "engine/listing/listing.hpp"

namespace spillway::gui {

class ListingModel : public QAbstractTableModel {
public:
    enum Column { source_column, address_column, code_column, column_count };

    using QAbstractTableModel::QAbstractTableModel;

    void set_listing(std::shared_ptr<const Listing> listing);
    [[nodiscard]] const Listing& listing() const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    std::shared_ptr<const Listing> listing_;
};

}  // namespace spillway::gui
