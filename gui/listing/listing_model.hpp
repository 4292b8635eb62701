#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "engine/listing/listing.hpp"
#include "engine/listing/pressure.hpp"
#include "engine/profile/time_profile.hpp"
#include "gui/listing/listing_flow.hpp"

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
    enum Column {
        source_column,
        address_column,
        time_column,
        live_column,
        stall_column,
        sets_column,
        waits_column,
        branch_column,
        code_column,
        column_count
    };

    using QAbstractTableModel::QAbstractTableModel;

    void set_listing(std::shared_ptr<const Listing> listing);
    [[nodiscard]] const Listing& listing() const;
    void set_file(ShownFile file) { file_ = std::move(file); }
    [[nodiscard]] const ShownFile& file() const { return file_; }
    /// Of the present listing, or null.
    void set_pressure(std::shared_ptr<const Pressure> pressure);
    /// Null if it is not known.
    [[nodiscard]] const RegisterUse* use_at(int row) const;

    /// These two are of the present listing, or null.
    void set_time(std::shared_ptr<const TimeProfile> time) { time_ = std::move(time); }
    void set_flow(std::shared_ptr<const ListingFlow> flow) { flow_ = std::move(flow); }
    [[nodiscard]] const TimeProfile* time() const { return time_.get(); }
    [[nodiscard]] const ListingFlow* flow() const { return flow_.get(); }
    /// Of the loop that starts at this row; empty if none does.
    [[nodiscard]] std::string loop_summary(int row) const;

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    [[nodiscard]] std::string about(int row, int column) const;

    ShownFile file_;
    std::shared_ptr<const Listing> listing_;
    std::shared_ptr<const Pressure> pressure_;
    std::shared_ptr<const TimeProfile> time_;
    std::shared_ptr<const ListingFlow> flow_;
};

}  // namespace spillway::gui
