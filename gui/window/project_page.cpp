#include "gui/window/project_page.hpp"

#include <QAbstractButton>
#include <QSplitter>

#include "engine/base/text.hpp"
#include "engine/job/input.hpp"
#include "gui/charts/chart_view.hpp"
#include "gui/charts/kernels_chart.hpp"
#include "gui/common/flat_style.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/listing/listing_view.hpp"

namespace spillway::gui {

ProjectPage::ProjectPage(ProjectBrowser& browser)
    : browser_(browser),
      problem_(plain_label("project problem")),
      notes_(plain_label("project notes")),
      chart_(new ChartView("kernels chart")),
      all_spots_(button("List all kernels again", this, [this] { pick({}); })),
      name_(line_edit("selected kernel", "No kernel is selected")),
      open_(button("Open in the editor", this, [this] { emit editor_wanted(); })),
      sass_(new ListingView(Language::sass)) {
    setObjectName("project page");
    name_->setReadOnly(true);
    open_->setObjectName("open in editor");
    sass_->setObjectName("kernel's sass");
    sass_->setFont(code_font());
    QAbstractButton* capture = button("Capture the script\u2026", this, [this] { emit capture_wanted(); });
    capture->setToolTip("Run the script once, and record the launches of its kernels");
    for (QAbstractButton* each : {open_, capture}) mark_as_primary(*each);
    auto* listing = new QWidget;
    column(listing, {row({name_, all_spots_, open_, capture}), sass_})->setStretchFactor(sass_, 1);
    capture->setVisible(role_of(browser.path()) == InputRole::script);
    all_spots_->hide();
    auto* parts = new QSplitter(Qt::Vertical);
    parts->addWidget(listing);
    parts->addWidget(chart_);
    parts->setSizes({6000, 4000});
    column(this, {problem_, parts, notes_})->setStretchFactor(parts, 1);

    connect(chart_, &ChartView::picked, this, [this](std::size_t spot) { pick(spot); });
    connect(&browser_, &ProjectBrowser::state_changed, this, &ProjectPage::show_state);
    connect(&browser_, &ProjectBrowser::rows_changed, this, &ProjectPage::show_rows);
    connect(&browser_, &ProjectBrowser::selection_changed, this, &ProjectPage::show_selection);
    on_palette_change(*this, [this] { show_state(); });
    chart_->show_chart({}, {});
    show_selection();
}

void ProjectPage::pick(std::optional<std::size_t> spot) {
    Arrangement wanted = browser_.arrangement();
    wanted.filter.registers_and_occupancy.reset();
    if (spot) {
        const KernelSpot& picked = browser_.rows()->spots.at(*spot);
        wanted.filter.registers_and_occupancy = {picked.registers, picked.occupancy};
    }
    chart_->select(spot);
    browser_.arrange(wanted);
}

void ProjectPage::show_state() {
    show_text(*problem_, shortened(qs(browser_.problem())), colours().error);
    show_text(*notes_, browser_.rows() ? qs(browser_.rows()->notes) : "", colours().faint_text);
}

void ProjectPage::show_rows() {
    const bool is_picked = browser_.arrangement().filter.registers_and_occupancy.has_value();
    all_spots_->setVisible(is_picked);
    if (!is_picked) chart_->select({});
    chart_->show_chart(kernels_chart(browser_.rows()->spots), "No kernel with a known occupancy is listed.");
    show_state();
}

void ProjectPage::show_selection() {
    const auto& [file, kernel] = browser_.selected();
    const auto& sass = browser_.sass();
    name_->setText(kernel != nullptr ? qs(kernel->footprint.signature) : "");
    name_->setCursorPosition(0);
    open_->setEnabled(file != nullptr && !file->is_binary);
    open_->setToolTip(file != nullptr && file->is_binary ? "A binary has no source to edit." : "");
    sass_->set_placeholder(kernel == nullptr ? "Click a kernel in the sidebar to see its SASS."
                           : sass            ? "Disassembling\u2026"
                                             : qs(sass.error().message));
    sass_->set_listing(sass.value_or(nullptr));
    sass_->scrollToTop();
}

}  // namespace spillway::gui
