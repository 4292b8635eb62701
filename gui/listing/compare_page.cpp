#include "gui/listing/compare_page.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

std::string in_words(const std::vector<Change>& changes, const Alignment* alignment) {
    std::vector<std::string> parts;
    if (changes.size() == 1) parts.emplace_back("the same resource usage");
    for (const auto& [name, before, after, difference] : changes)
        parts.push_back(before == after && difference.empty() ? fmt("{} {}", name, after)
                                                              : fmt("{} {} \u2192 {}{}", name, before, after,
                                                                    difference.empty() ? "" : " (" + difference + ")"));
    const std::string counts = join(parts, " \u00B7 ");
    if (alignment == nullptr) return counts + "\nComparing the instructions\u2026";
    const std::string mix = describe(alignment->mix, 5);
    return fmt("{}\nInstructions: {}.{}", counts, describe(alignment->rows), mix.empty() ? "" : " Mix: " + mix);
}

}  // namespace

ComparePage::ComparePage(Workbench& bench)
    : bench_(bench),
      code_(combo_box("compared code", "The listing to compare")),
      folded_(new QCheckBox("Differences only")),
      time_(button("Time both", this, [this] { bench_.comparer.time_both(); })),
      controls_(row({code_, folded_, nullptr, button("Next", this, [this] { view_->go_to_next_difference(); }), time_,
                     button("Unpin", this, [this] { bench_.comparer.unpin(); })})),
      sides_(plain_label("compared")),
      changes_(plain_label("changes")),
      view_(new DiffView) {
    code_->addItems({"SASS", "PTX"});
    folded_->setChecked(true);
    folded_->setToolTip("Hide instructions that are unchanged, renamed or moved");
    column(this, {controls_, changes_, sides_, view_})->setStretchFactor(view_, 1);
    connect(code_, &QComboBox::activated, this,
            [this](int index) { bench_.comparer.compare(static_cast<Code>(index)); });
    connect(folded_, &QCheckBox::toggled, this, &ComparePage::refresh);
    connect(&bench.comparer, &Comparer::changed, this, &ComparePage::refresh);
    connect(&bench.jobs, &GpuJobs::changed, this, &ComparePage::refresh);
    on_palette_change(*this, [this] { refresh(); });
    refresh();
}

bool ComparePage::is_folded() const {
    return folded_->isChecked();
}

void ComparePage::set_folded(bool is_folded) {
    folded_->setChecked(is_folded);
}

void ComparePage::refresh() {
    const Comparer& comparer = bench_.comparer;
    const auto changes = comparer.changes();
    controls_->setVisible(comparer.is_pinned());
    code_->setCurrentIndex(static_cast<int>(comparer.code()));
    time_->setVisible(!comparer.has_own_second());
    time_->setEnabled(bench_.live.gpu().has_value() && !bench_.jobs.has(GpuJobKind::pair_timing));
    time_->setToolTip(bench_.live.gpu() ? "Launch both builds" : "Timing needs a GPU");
    view_->show_alignment(comparer.alignment(), comparer.code() == Code::sass ? Language::sass : Language::ptx,
                          folded_->isChecked());

    const std::string waiting =
        comparer.is_pinned() ? "Compiling\u2026"
                             : "Pin a build (Ctrl+B). Then edit the source, or pick another cap, variant or point.";
    const std::string text = changes.empty() ? waiting : in_words(changes, comparer.alignment().get());
    show_text(*changes_, qs(comparer.problem().empty() ? text : comparer.problem()), colours().text);
    show_text(*sides_,
              changes.empty()
                  ? ""
                  : qs(fmt("Left, the pinned build: {}. Right: {}.", comparer.pinned_label(), comparer.second_label())),
              colours().faint_text);
}

}  // namespace spillway::gui
