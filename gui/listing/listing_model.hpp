#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "engine/listing/listing.hpp"
#include "engine/listing/pressure.hpp"

namespace spillway::gui {

/// The file whose lines a listing is numbered by: the one in the editor.
struct ShownFile {
    std::string header;  // empty for the source
    std::string source_name;

    /// 0 if the row has none there.
    [[nodiscard]] int line_of(const ListingLine& row) const;
    /// "12", or "math.cuh:3" for a row that has a line only elsewhere.
    [[nodiscard]] std::string label_of(const ListingLine& row) const;
};

class ListingModel : public QAbstractTableModel {
public:
    enum Column { source_column, address_column, live_column, code_column, column_count };

    using QAbstractTableModel::QAbstractTableModel;

    void set_listing(std::shared_ptr<const Listing> listing);
    [[nodiscard]] const Listing& listing() const;
    void set_file(ShownFile file) { file_ = std::move(file); }
    [[nodiscard]] const ShownFile& file() const { return file_; }
    /// Of the present listing, or null.
    void set_pressure(std::shared_ptr<const Pressure> pressure);
    /// Null if it is not known.
    [[nodiscard]] const RegisterUse* use_at(int row) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    ShownFile file_;
    std::shared_ptr<const Listing> listing_;
    std::shared_ptr<const Pressure> pressure_;
};

}  // namespace spillway::gui
