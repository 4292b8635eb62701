#pragma once

#include <QTableView>

#include "engine/listing/link_index.hpp"
#include "gui/editor/highlighting.hpp"
#include "gui/listing/listing_model.hpp"

namespace spillway::gui {

/// PTX or SASS, tinted like the source. Its scroll bar marks the linked lines and the local loads and stores.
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
};

}  // namespace spillway::gui
