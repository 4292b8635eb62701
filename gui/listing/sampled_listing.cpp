#include "gui/listing/sampled_listing.hpp"

#include "gui/common/widgets.hpp"
#include "gui/editor/source_pane.hpp"
#include "gui/listing/listing_view.hpp"

namespace spillway::gui {

QWidget* make_sampled_listing(Workbench& bench, SourcePanes& sources, QAbstractButton* profile) {
    auto* view = new ListingView(Language::sass);
    view->setObjectName("instructions");
    view->setAccessibleName("Time by instruction");
    view->show_control_bits(false);
    view->set_placeholder("The SASS appears here once a kernel has compiled.");
    auto* panel = new QWidget;
    QLabel* note = plain_label("instructions note");
    note->setText("Profile this build to see each instruction's time.");
    QWidget* offer = row({note, profile});
    static_cast<QBoxLayout*>(offer->layout())->setStretch(0, 1);
    column(panel, {offer, view})->setStretchFactor(view, 1);
    const auto follow_cursor = [view, &bench, &sources] {
        view->set_link(bench.live.matches_editor() ? Link{{sources.cursor_location()}} : Link{});
        view->scroll_to_link();
    };
    keep_fresh(*view,
               [=, &bench, &sources, shown = std::shared_ptr<const TimeProfile>()]() mutable {
                   const auto time = bench.profiler.time();
                   view->set_listing(bench.live.shown().sass);
                   view->set_file({sources.current().file(), bench.document.path().filename()});
                   view->set_registers(bench.live.shown().pressure, std::nullopt);
                   view->set_stale(!bench.live.why_stale().empty());
                   view->set_time(time);
                   offer->setVisible(!time || time->rows.empty());
                   if (std::exchange(shown, time) == time || !time || time->rows.size() != view->listing().size())
                       return follow_cursor();
                   view->go_to(std::ranges::max_element(time->rows, {}, &TimeShare::total) - time->rows.begin());
               })
        .after(&bench.live, &LiveBuild::changed)
        .after(&bench.profiler, &Profiler::changed)
        .after(&sources, &SourcePanes::file_changed);
    QObject::connect(&sources, &SourcePanes::cursor_moved, view, follow_cursor);
    QObject::connect(view, &ListingView::picked, view, [view, &bench, &sources](const Link& link, std::size_t row) {
        view->set_link(link);
        bench.focus.pick_row(row);
        if (bench.live.matches_editor()) sources.show_linked(link.locations);
    });
    return panel;
}

}  // namespace spillway::gui
