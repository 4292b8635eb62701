#include "gui/listing/listing_pane.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QSplitter>
#include <QTabBar>
#include <algorithm>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/editor/source_pane.hpp"

namespace spillway::gui {

ListingPane::ListingPane(Workbench& bench, SourcePanes& sources)
    : bench_(bench),
      sources_(sources),
      tabs_(new QTabBar),
      caption_(plain_label("build")),
      stale_(plain_label("stale")),
      views_(new QSplitter),
      sass_(new ListingView(Language::sass)),
      ptx_(new ListingView(Language::ptx)),
      compare_(new ComparePage(bench)) {
    for (const char* name : {"SASS", "PTX", "Both", "Diff"}) tabs_->addTab(name);
    tabs_->setAccessibleName("Listings");
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    tabs_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    sass_->setObjectName("SASS");
    ptx_->setObjectName("PTX");
    for (ListingView* view : {ptx_, sass_}) {
        view->setAccessibleName(view->objectName());
        views_->addWidget(view);
        connect(view, &ListingView::picked, this, [this, view](const Link& link) { follow_listing(*view, link); });
    }
    paste_ = with_icon(button("Paste a kernel", this, [this] { sources_.current().editor().paste(); }), Icon::paste);
    auto* over = new QVBoxLayout(sass_->viewport());
    over->setContentsMargins(0, 3 * fontMetrics().height() + space::large, 0, 0);
    over->addWidget(paste_, 0, Qt::AlignCenter);
    caption_->setWordWrap(false);
    caption_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    auto* pin = with_icon(button("Pin", this, [this] { bench_.comparer.pin(); }), Icon::pin);
    pin->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    pin->setToolTip("Pin this build, to compare others with (Ctrl+B)");
    QWidget* head = row({tabs_, pin, caption_});
    static_cast<QBoxLayout*>(head->layout())->setStretchFactor(caption_, 1);
    head->layout()->setContentsMargins({});
    static_cast<QBoxLayout*>(head->layout())->addStretch();  // for when there is no caption
    QBoxLayout* layout = column(this, {head, stale_, views_, compare_});
    layout->setStretchFactor(views_, 1);
    layout->setStretchFactor(compare_, 1);

    connect(sass_, &ListingView::picked, this, [this](const Link&, std::size_t row) { bench_.focus.pick_row(row); });
    connect(sass_, &ListingView::register_picked, &bench.focus, &RegisterFocus::pick_register);
    connect(&bench.focus, &RegisterFocus::changed, this, &ListingPane::show_figures);
    connect(&bench.focus, &RegisterFocus::row_wanted, this, [this](std::size_t row) {
        if (!sass_->isVisible()) show_tab(sass_tab);
        sass_->go_to(row);
    });
    connect(&bench.focus, &RegisterFocus::lines_wanted, this,
            [this](const std::vector<Location>& lines) { follow_listing(*ptx_, {lines}); });
    connect(&compare_->view(), &DiffView::picked, this, &ListingPane::link_editor);
    connect(&bench.comparer, &Comparer::changed, this,
            [this] { tabs_->setTabText(diff_tab, bench_.comparer.is_pinned() ? "Diff \u25CF" : "Diff"); });

    connect(tabs_, &QTabBar::currentChanged, this, [this](int tab) { show_tab(static_cast<Tab>(tab)); });
    connect(&sources, &SourcePanes::cursor_moved, this, &ListingPane::follow_cursor);
    connect(&sources, &SourcePanes::file_changed, this, [this] {
        for (ListingView* view : {sass_, ptx_})
            view->set_file({sources_.current().file(), bench_.document.path().filename()});
    });
    connect(&bench.live, &LiveBuild::changed, this, &ListingPane::refresh);
    connect(&bench.profiler, &Profiler::changed, this, &ListingPane::show_figures);
    connect(&second_timer_, &QTimer::timeout, this, &ListingPane::show_caption);
    on_palette_change(*this, [this] { refresh(); });
    show_tab(sass_tab);
    refresh();
}

void ListingPane::resizeEvent(QResizeEvent*) {
    const bool has_room_for_two = width() > 120 * sass_->fontMetrics().horizontalAdvance('0');
    show_caption();
    views_->setOrientation(has_room_for_two ? Qt::Horizontal : Qt::Vertical);
}

void ListingPane::show_tab(Tab tab) {
    tabs_->setCurrentIndex(tab);
    views_->setVisible(tab != diff_tab);
    compare_->setVisible(tab == diff_tab);
    sass_->setVisible(tab != ptx_tab);
    ptx_->setVisible(tab != sass_tab);
    for (ListingView* view : {sass_, ptx_}) view->scroll_to_link();
}

void ListingPane::go_to_next_local_access() {
    (sass_->isVisible() ? sass_ : ptx_)->go_to_next_local_access();
}

void ListingPane::go_to_next_difference() {
    show_tab(diff_tab);
    compare_->view().go_to_next_difference();
}

void ListingPane::leave_idle_diff() {
    if (tabs_->currentIndex() == diff_tab && !bench_.comparer.is_pinned()) show_tab(sass_tab);
}

void ListingPane::show_figures() {
    const Inspection& shown = bench_.live.shown();
    if (shown.sass.get() != &sass_->listing()) return;
    sass_->set_registers(shown.pressure, bench_.focus.picked_register());
    sass_->set_time(bench_.profiler.time());
}

void ListingPane::refresh() {
    const LiveBuild& live = bench_.live;
    const Inspection& shown = live.shown();
    const bool awaits_sass = shown.kernel != nullptr && !shown.sass && shown.sass_problem.empty();
    const Listing* old_sass = &sass_->listing();
    const Listing* old_ptx = &ptx_->listing();
    ptx_->set_listing(shown.ptx);
    if (!awaits_sass) sass_->set_listing(shown.sass);  // until then the old one stays, dimmed
    show_figures();
    const bool is_stale = !live.why_stale().empty();
    ptx_->set_stale(is_stale);
    sass_->set_stale(is_stale || awaits_sass);
    const QString nothing =
        live.is_compiling() ? "Compiling\u2026" : "The code of a __global__ function appears here as you type.";
    paste_->setVisible(shown.kernel == nullptr && bench_.document.source_text().isEmpty());
    ptx_->set_placeholder(nothing);
    sass_->set_placeholder(awaits_sass                  ? "Disassembling\u2026"
                           : shown.sass_problem.empty() ? nothing
                                                        : qs(shown.sass_problem));
    show_text(*stale_, qs(is_stale || !shown.sass ? live.why_stale() : shown.pressure_problem), colours().warning);

    const bool is_compiling = live.is_compiling() || shown.is_quick_build;
    activity_ = live.is_compiling()        ? "compiling\u2026"
                : shown.is_quick_build     ? "compiling the rest of the file\u2026"
                : awaits_sass && !is_stale ? "disassembling\u2026"
                                           : "";
    if (is_compiling && !second_timer_.isActive()) compile_start_ = Clock::now();
    is_compiling ? second_timer_.start(std::chrono::seconds(1)) : second_timer_.stop();
    show_caption();
    if (old_sass != &sass_->listing() || old_ptx != &ptx_->listing() || !live.matches_editor()) follow_cursor();
}

/// What has no room is left out: first the compiler's version, then the compiler and the architecture.
void ListingPane::show_caption() {
    std::vector<std::string> wordings{""};
    if (const auto& build = bench_.live.shown().build) {
        const std::string configuration = label_of(bench_.live.shown_configuration());
        const std::string rest = fmt("{} \u00B7 {}", build->options.arch.name(), configuration);
        wordings = {fmt("{} \u00B7 {}", compiler_label(build->compiler, build->compiler_version), rest),
                    fmt("{}\u00B7 {}", compiler_label(build->compiler, ""), rest), configuration};
    }
    const auto seconds = static_cast<int>(Seconds(Clock::now() - compile_start_).count());
    const std::string activity =
        second_timer_.isActive() && seconds > 1 ? fmt("{} {} s", activity_, seconds) : activity_;
    const int room = width() - tabs_->sizeHint().width() - (6 * fontMetrics().height());
    const auto fits = [&](const std::string& text) {
        return caption_->fontMetrics().horizontalAdvance(qs(activity + "  " + text)) <= room;
    };
    const auto fitting = std::ranges::find_if(wordings, fits);
    show_text(*caption_, qs(trim(activity + "  " + (fitting == wordings.end() ? wordings.back() : *fitting))),
              colours().faint_text);
    caption_->setToolTip(tool_tip(wordings.front()));
}

void ListingPane::follow_cursor() {
    sources_.show_linked({});
    const Link link = bench_.live.matches_editor() ? Link{{sources_.cursor_location()}} : Link{};
    for (ListingView* view : {sass_, ptx_}) {
        view->clearSelection();
        view->set_link(link);
        view->scroll_to_link();
    }
}

void ListingPane::follow_listing(const ListingView& from, const Link& link) {
    ListingView& other = &from == sass_ ? *ptx_ : *sass_;
    sass_->set_link(link);
    ptx_->set_link(link);
    other.clearSelection();
    other.scroll_to_link();
    link_editor(link);
}

void ListingPane::link_editor(const Link& link) {
    if (bench_.live.matches_editor()) sources_.show_linked(link.locations);
}

}  // namespace spillway::gui
