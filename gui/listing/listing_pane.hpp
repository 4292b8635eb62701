#pragma once

#include "gui/editor/code_editor.hpp"
#include "gui/editor/source_panes.hpp"
#include "gui/listing/compare_page.hpp"
#include "gui/listing/listing_view.hpp"
#include "gui/session/workbench.hpp"

class QLabel;
class QSplitter;
class QTabBar;

namespace spillway::gui {

/// SASS, PTX, both or their differences from the pinned build, with their lines linked to each other's and to the
/// editor's.
class ListingPane : public QWidget {
public:
    enum Tab { sass_tab, ptx_tab, both_tab, diff_tab };

    ListingPane(Workbench& bench, SourcePanes& sources);

    [[nodiscard]] ListingView& sass() const { return *sass_; }
    [[nodiscard]] ComparePage& comparison() const { return *compare_; }
    void show_tab(Tab tab);
    void go_to_next_local_access();
    void go_to_next_difference();
    /// Goes back to the SASS if there is no pinned build to compare with.
    void leave_idle_diff();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();
    void show_caption();
    void show_figures();
    void follow_cursor();
    void link_editor(const Link& link);
    void follow_listing(const ListingView& from, const Link& link);

    Workbench& bench_;
    SourcePanes& sources_;
    QTabBar* tabs_;
    QLabel* caption_;
    QLabel* stale_;
    QSplitter* views_;
    ListingView* sass_;
    ListingView* ptx_;
    ComparePage* compare_;
    QWidget* paste_ = nullptr;
    std::string activity_;
    QTimer second_timer_;  // runs while the file compiles
    Clock::time_point compile_start_;
};

}  // namespace spillway::gui
