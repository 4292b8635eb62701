#pragma once

#include <QTableView>

#include "engine/listing/link_index.hpp"
#include "gui/editor/highlighting.hpp"
#include "gui/listing/listing_model.hpp"
#include "gui/session/job_runner.hpp"

namespace spillway::gui {

/// PTX or SASS. Its scroll bar marks the linked lines and the local loads and stores.
class ListingView : public QTableView {
    Q_OBJECT
public:
    explicit ListingView(Language language);

    /// Keeps the scroll position.
    void set_listing(const std::shared_ptr<const Listing>& listing);
    [[nodiscard]] const Listing& listing() const { return model_->listing(); }
    void set_file(ShownFile file);
    /// The live registers of the present listing, and the one of them to follow.
    void set_registers(const std::shared_ptr<const Pressure>& pressure, std::optional<int> picked);
    void go_to(std::size_t row);
    /// It is shown if it has this listing's rows.
    void set_time(const std::shared_ptr<const TimeProfile>& time);
    void show_control_bits(bool shows);
    [[nodiscard]] bool shows_control_bits() const { return shows_control_bits_; }
    /// The rows that the current one waits for, and those that wait for it.
    [[nodiscard]] const std::vector<std::size_t>& producers() const { return producers_; }
    [[nodiscard]] const std::vector<std::size_t>& consumers() const { return consumers_; }
    [[nodiscard]] const ListingFlow* flow() const { return model_->flow(); }
    /// Shown while there is no listing.
    void set_placeholder(const QString& text);
    void set_stale(bool is_stale);

    void set_link(const Link& link);
    [[nodiscard]] const Link& link() const { return link_; }
    void scroll_to_link();
    void go_to_next_local_access();

signals:
    void picked(const spillway::Link& link, std::size_t row);
    /// None for a click beside any register.
    void register_picked(std::optional<int> number);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Delegate;
    class MarkedScrollBar;
    void measure_labels();
    void find_waits();
    void paint_branches();
    void fit_columns();

    Language language_;
    ListingModel* model_;
    LinkIndex index_;
    std::vector<int> local_rows_;  // that load from local memory or store to it
    Link link_;
    std::shared_ptr<const Pressure> pressure_;
    int most_live_ = 1;
    std::optional<int> register_;
    QString placeholder_;
    bool is_stale_ = false;
    int longest_line_ = 0;
    int longest_label_ = 0;
    bool shows_control_bits_ = true;
    double longest_time_ = 0;
    std::vector<std::size_t> producers_;
    std::vector<std::size_t> consumers_;
    JobRunner flow_runner_{this};
};

}  // namespace spillway::gui
