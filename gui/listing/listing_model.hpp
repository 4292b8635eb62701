#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "engine/listing/listing.hpp"
#include "engine/listing/pressure.hpp"

namespace spillway::gui {

class ListingModel : public QAbstractTableModel {
public:
    enum Column { source_column, address_column, live_column, code_column, column_count };

    using QAbstractTableModel::QAbstractTableModel;

    void set_listing(std::shared_ptr<const Listing> listing);
    [[nodiscard]] const Listing& listing() const;
    /// Of the present listing, or null.
    void set_pressure(std::shared_ptr<const Pressure> pressure);
    /// Null if it is not known.
    [[nodiscard]] const RegisterUse* use_at(int row) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    std::shared_ptr<const Listing> listing_;
    std::shared_ptr<const Pressure> pressure_;
};

}  // namespace spillway::gui
