#include "gui/listing/listing_view.hpp"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <algorithm>
#include <cmath>
#include <set>

#include "engine/base/background_free.hpp"
#include "engine/report/profile_tables.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/listing/code_painting.hpp"

namespace spillway::gui {

namespace {

constexpr int branch_spacing = 5;
constexpr int most_branch_levels = 6;

}  // namespace

class ListingView::Delegate : public QStyledItemDelegate {
public:
    explicit Delegate(ListingView& view) : QStyledItemDelegate(&view), view_(view) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const ListingLine& line = view_.listing().at(index.row());
        const Colours scheme = colours();
        const Linked link = linked(line, view_.link_);
        painter->save();
        painter->setClipRect(option.rect);
        painter->fillRect(option.rect, scheme.background);  // over the style's own selection colour
        painter->setOpacity(view_.is_stale_ ? 0.65 : 1);
        if (link != Linked::no) painter->fillRect(option.rect, scheme.related_line);
        if (link == Linked::by_instruction || option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, scheme.selected_line);
        if (link != Linked::no && index.column() == ListingModel::source_column)
            painter->fillRect(
                QRect(option.rect.topLeft(), QSize(link == Linked::by_instruction ? 6 : 3, option.rect.height())),
                scheme.accent);
        if (index.column() == ListingModel::code_column) {
            paint_code(*painter, option, line, view_.language_);
            paint_remark(*painter, option, index.row(), scheme);
        } else {
            if (const TimeProfile* time = view_.model_->time();
                time != nullptr && index.column() == ListingModel::time_column)
                paint_bar(*painter, option.rect, bar_parts_of(time->rows[index.row()], 1 / view_.longest_time_));
            if (const RegisterUse* use = view_.model_->use_at(index.row());
                use != nullptr && index.column() == ListingModel::live_column)
                paint_live(*painter, option, *use, scheme);
            painter->setFont(option.font);
            painter->setPen(index.column() == ListingModel::time_column ? scheme.text : scheme.faint_text);
            painter->drawText(
                option.rect.adjusted(0, 0, -4, 0), Qt::AlignRight | Qt::AlignVCenter,
                index.column() == ListingModel::source_column
                    ? option.fontMetrics.elidedText(index.data().toString(), Qt::ElideLeft, option.rect.width() - 4)
                    : index.data().toString());
        }
        painter->restore();
    }

private:
    /// A loop's summary after its label, or how the row stands to the current one.
    void paint_remark(QPainter& painter, const QStyleOptionViewItem& option, int row, const Colours& scheme) const {
        const bool is_producer = std::ranges::binary_search(view_.producers_, row);
        const bool is_consumer = std::ranges::binary_search(view_.consumers_, row);
        QRect box = option.rect;
        box.setRight(view_.viewport()->width() - 4);
        QFont font = QApplication::font();
        font.setBold(is_producer || is_consumer);
        painter.setFont(font);
        if (!is_producer && !is_consumer) {
            box.setLeft(box.left() + option.fontMetrics.horizontalAdvance(qs(view_.listing()[row].text + "  ")));
            painter.setPen(scheme.faint_text);
            return painter.drawText(
                box, Qt::AlignVCenter,
                QFontMetrics(font).elidedText(qs(view_.model_->loop_summary(row)), Qt::ElideRight, box.width()));
        }
        const QString text = is_producer ? " awaited " : " waits for it ";
        box.setLeft(box.right() - QFontMetrics(font).horizontalAdvance(text));
        painter.fillRect(box, is_producer ? scheme.good : scheme.warning);
        painter.setPen(scheme.background);
        painter.drawText(box, Qt::AlignCenter, text);
    }

    /// A bar for the count. The followed register has a line while it is live, with W and R where it is used.
    void paint_live(QPainter& painter, const QStyleOptionViewItem& option, const RegisterUse& use,
                    const Colours& scheme) const {
        const QRectF box = option.rect;
        painter.fillRect(QRectF(box.topLeft(), QSizeF(box.width() * use.count() / view_.most_live_, box.height())),
                         with_alpha(use.count() == view_.most_live_ ? scheme.warning : scheme.accent, 45));
        if (!view_.register_ || !use.live[*view_.register_]) return;
        const bool is_written = use.written[*view_.register_];
        const bool is_read = use.read[*view_.register_];
        if (!is_written && !is_read)
            return painter.fillRect(QRectF(box.left() + 5, box.top(), 2, box.height()), scheme.text);
        QFont bold = option.font;
        bold.setBold(true);
        painter.setFont(bold);
        painter.setPen(scheme.text);
        painter.drawText(box.adjusted(2, 0, 0, 0), Qt::AlignLeft | Qt::AlignVCenter,
                         !is_written ? "R"
                         : is_read   ? "RW"
                                     : "W");
    }

    ListingView& view_;
};

class ListingView::MarkedScrollBar : public QScrollBar {
public:
    explicit MarkedScrollBar(const ListingView& view) : view_(view) {}

    void forget_marks() {
        groove_ = 0;
        update();
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        QScrollBar::paintEvent(event);
        const int groove = height() - 2;
        if (std::exchange(groove_, groove) != groove) find_marks();
        const Colours scheme = colours();
        QPainter painter(this);
        for (const int y : local_) painter.fillRect(width() - 5, y, 4, 2, scheme.warning);
        for (const int y : linked_) painter.fillRect(1, y, 4, 2, scheme.accent);
    }

private:
    void find_marks() {
        const auto places_of = [this](const std::vector<int>& rows) {
            std::set<int> places;
            for (const std::int64_t row : rows)
                if (groove_ > 0)
                    places.insert(places.end(), static_cast<int>(row * groove_ / std::ssize(view_.listing())));
            return places;
        };
        local_ = places_of(view_.local_rows_);
        linked_ = places_of(view_.index_.rows(view_.link_));
    }

    const ListingView& view_;
    int groove_ = 0;  // that the marks were found for
    std::set<int> local_;
    std::set<int> linked_;
};

ListingView::ListingView(Language language) : language_(language), model_(new ListingModel(this)) {
    setModel(model_);
    setItemDelegate(new Delegate(*this));
    setVerticalScrollBar(new MarkedScrollBar(*this));
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(ContiguousSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
        header->hide();
        header->setMinimumSectionSize(0);
        header->setSectionResizeMode(QHeaderView::Fixed);
    }
    horizontalHeader()->setVisible(language == Language::sass);
    horizontalHeader()->setSectionsClickable(false);
    setFont(code_font());
}

void ListingView::set_listing(const std::shared_ptr<const Listing>& listing) {
    if (listing ? listing.get() == &this->listing() : this->listing().empty()) return;
    const int position = verticalScrollBar()->value();
    model_->set_listing(listing);
    pressure_ = nullptr;
    producers_ = consumers_ = {};
    flow_runner_.abandon();
    if (listing && language_ == Language::sass)
        flow_runner_.start([this, listing](const std::stop_token&, const JobRunner::Post& post) {
            post([this, flow = freed_in_background(ListingFlow(listing))] {
                model_->set_flow(flow);
                fit_columns();
                find_waits();
            });
        });
    longest_line_ = 0;
    index_ = LinkIndex(this->listing());
    local_rows_.clear();
    for (int row = 0; const ListingLine& line : this->listing()) {
        longest_line_ = std::max(longest_line_, static_cast<int>(std::min<std::size_t>(line.text.size(), 400)));
        if (line.local != LocalAccess::none) local_rows_.push_back(row);
        ++row;
    }
    measure_labels();
    updateGeometries();
    verticalScrollBar()->setValue(position);
    static_cast<MarkedScrollBar*>(verticalScrollBar())->forget_marks();
}

void ListingView::set_file(ShownFile file) {
    model_->set_file(std::move(file));
    measure_labels();
    viewport()->update();
}

void ListingView::measure_labels() {
    constexpr std::size_t widest = 16;
    std::size_t longest = 0;
    const void* last = nullptr;
    for (const ListingLine& line : listing())
        if (std::exchange(last, line.origin.get()) != line.origin.get() && model_->file().line_of(line) == 0)
            longest = std::max(longest, model_->file().label_of(line).size());
    longest_label_ = static_cast<int>(std::min(longest, widest));
    fit_columns();
}

void ListingView::set_registers(const std::shared_ptr<const Pressure>& pressure, std::optional<int> picked) {
    if (pressure == pressure_ && picked == register_) return;
    register_ = picked;
    if (std::exchange(pressure_, pressure) != pressure) {
        model_->set_pressure(pressure);
        const auto peak = pressure ? peak_row(*pressure) : std::nullopt;
        most_live_ = peak ? pressure->at(*peak).count() : 1;
    }
    viewport()->update();
}

void ListingView::set_time(const std::shared_ptr<const TimeProfile>& time) {
    const auto fitting = time && !listing().empty() && time->rows.size() == listing().size() ? time : nullptr;
    if (fitting.get() == model_->time()) return;
    model_->set_time(fitting);
    longest_time_ =
        fitting ? std::max(1e-9, std::ranges::max(std::views::transform(fitting->rows, &TimeShare::total))) : 0;
    fit_columns();
    viewport()->update();
}

void ListingView::show_control_bits(bool shows) {
    shows_control_bits_ = shows;
    fit_columns();
}

void ListingView::find_waits() {
    producers_ = consumers_ = {};
    if (const ListingFlow* known = flow(); known != nullptr && currentIndex().isValid()) {
        producers_ = known->scoreboards.producers_of(currentIndex().row());
        consumers_ = known->scoreboards.consumers_of(currentIndex().row());
    }
    viewport()->update();
}

void ListingView::paint_branches() {
    QPainter painter(viewport());
    painter.setRenderHint(QPainter::Antialiasing);
    const double right = columnViewportPosition(ListingModel::code_column) - 1;
    const int height = verticalHeader()->defaultSectionSize();
    const auto y_of = [&](std::size_t row) {
        return std::clamp(rowViewportPosition(static_cast<int>(row)) + std::floor(height / 2.0) + 0.5, -10.0,
                          viewport()->height() + 10.0);
    };
    const auto current = static_cast<std::size_t>(currentIndex().row());
    for (const auto& [from, to, level] : flow()->branches) {
        const bool is_current = from == current || to == current;
        if (y_of(from) == y_of(to) || (level >= most_branch_levels && !is_current)) continue;
        const double left = right - 7.5 - (branch_spacing * std::min(level, most_branch_levels - 1));
        const QColor colour = is_current ? colours().text : to < from ? colours().accent : colours().faint_text;
        painter.setPen(QPen(colour, is_current ? 2 : 1));
        painter.setBrush(colour);
        const QPointF tip(right, y_of(to));
        painter.drawPolyline(QPolygonF{{right, y_of(from)}, {left, y_of(from)}, {left, tip.y()}, tip});
        painter.drawPolygon(QPolygonF{tip, tip + QPointF(-4, -2.5), tip + QPointF(-4, 2.5)});
    }
}

void ListingView::go_to(std::size_t row) {
    setCurrentIndex(model_->index(static_cast<int>(row), ListingModel::source_column));
    scrollTo(currentIndex(), PositionAtCenter);
}

void ListingView::mousePressEvent(QMouseEvent* event) {
    QTableView::mousePressEvent(event);
    const QModelIndex index = indexAt(event->pos());
    if (index.column() != ListingModel::code_column) return;
    const ListingLine& line = listing().at(index.row());
    emit register_picked(
        register_at(line.text, character_at(line, font(), event->pos().x() - visualRect(index).left())));
}

void ListingView::set_placeholder(const QString& text) {
    placeholder_ = text;
    if (listing().empty()) viewport()->update();
}

void ListingView::set_stale(bool is_stale) {
    if (std::exchange(is_stale_, is_stale) != is_stale) viewport()->update();
}

void ListingView::set_link(const Link& link) {
    if (link == link_) return;
    link_ = link;
    viewport()->update();
    static_cast<MarkedScrollBar*>(verticalScrollBar())->forget_marks();
}

void ListingView::scroll_to_link() {
    if (!isVisible() || link_ == Link{}) return;
    const auto first = index_.first(link_);
    if (!first) return;
    const int top = verticalScrollBar()->value();
    const int bottom = std::min(top + verticalScrollBar()->pageStep(), static_cast<int>(listing().size()));
    for (int row = top; row < bottom; ++row)
        if (linked(listing()[row], link_) == linked(listing()[*first], link_)) return;
    verticalScrollBar()->setValue(*first - 3);
}

void ListingView::go_to_next_local_access() {
    if (local_rows_.empty()) return;
    const auto next = std::ranges::upper_bound(local_rows_, currentIndex().row());
    setCurrentIndex(
        model_->index(next == local_rows_.end() ? local_rows_.front() : *next, ListingModel::source_column));
}

void ListingView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    const int sideways = horizontalScrollBar()->value();
    QTableView::currentChanged(current, previous);
    horizontalScrollBar()->setValue(sideways);
    find_waits();
    if (current.isValid()) emit picked(link_of(listing().at(current.row())), current.row());
}

void ListingView::keyPressEvent(QKeyEvent* event) {
    if (!event->matches(QKeySequence::Copy)) return QTableView::keyPressEvent(event);
    const QItemSelection selection = selectionModel()->selection();
    if (selection.isEmpty()) return;
    QApplication::clipboard()->setText(
        qs(to_text({listing().begin() + selection.front().top(), listing().begin() + selection.front().bottom() + 1})));
}

void ListingView::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (flow() != nullptr) paint_branches();
    if (!listing().empty()) return;
    QPainter painter(viewport());
    painter.setFont(QFont(QApplication::font().family(), QApplication::font().pointSize()));
    painter.setPen(colours().faint_text);
    painter.drawText(viewport()->rect().adjusted(20, 0, -20, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
}

void ListingView::fit_columns() {
    const double character = QFontMetricsF(font()).horizontalAdvance('0');
    const auto width_of = [&](int characters) { return static_cast<int>(characters * character) + 6; };
    verticalHeader()->setDefaultSectionSize(fontMetrics().height());
    const bool is_sass = language_ == Language::sass;
    setColumnWidth(ListingModel::source_column, width_of(std::max(longest_label_ + 1, 4)));
    setColumnWidth(ListingModel::address_column, is_sass ? width_of(5) : 0);
    setColumnWidth(ListingModel::live_column, is_sass ? width_of(5) : 0);
    setColumnWidth(ListingModel::time_column, model_->time() != nullptr ? width_of(8) : 0);
    const bool has_bits = shows_control_bits_ && listing().size() > 1 && listing()[1].control;
    for (const auto column : {ListingModel::stall_column, ListingModel::sets_column, ListingModel::waits_column})
        setColumnWidth(column, has_bits ? width_of(column == ListingModel::waits_column ? 5 : 4) : 0);
    int levels = 0;
    for (const Branch& branch : flow() != nullptr ? std::span(flow()->branches) : std::span<const Branch>())
        levels = std::max(levels, branch.level + 1);
    setColumnWidth(ListingModel::branch_column,
                   is_sass ? 8 + (branch_spacing * std::clamp(levels, 2, most_branch_levels)) : 0);
    QFont heading = QApplication::font();
    heading.setPointSizeF(font().pointSizeF() - 2);
    horizontalHeader()->setFont(heading);
    const int rest = viewport()->width() - horizontalHeader()->sectionPosition(ListingModel::code_column);
    setColumnWidth(ListingModel::code_column, std::max(rest, width_of(std::max(longest_line_ + 2, 40))));
}

void ListingView::changeEvent(QEvent* event) {
    QTableView::changeEvent(event);
    if (event->type() == QEvent::FontChange) fit_columns();
}

void ListingView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fit_columns();
}

}  // namespace spillway::gui
