#include "gui/panels/occupancy_panel.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QSpinBox>

#include "engine/base/text.hpp"
#include "engine/device/occupancy_steps.hpp"
#include "gui/charts/occupancy_chart.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

QSpinBox* number_box(const QString& name, const QString& unit, int step) {
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setAccessibleName(name);
    box->setToolTip(name);
    box->setSuffix(unit);
    box->setSingleStep(step);
    box->setKeyboardTracking(false);
    return box;
}

void set_number(QSpinBox& box, int least, int most, int value) {
    const QSignalBlocker quiet(box);
    box.setRange(least, std::max(most, value));
    if (box.value() != value) box.setValue(value);
}

}  // namespace

OccupancyPanel::OccupancyPanel(const LiveBuild& live)
    : live_(live),
      capability_(combo_box("capability", "The compute capability")),
      registers_(number_box("Registers per thread", " regs", 1)),
      threads_(number_box("Threads per block", " threads", warp_size)),
      shared_(number_box("Shared memory per block", " B", 1024)),
      follows_(new QCheckBox("This build")),
      answer_(plain_label("occupancy answer")),
      curves_(new ChartView("occupancy curves")) {
    for (const int capability : known_capabilities())
        capability_->addItem(qs(fmt("{}.{}", capability / 10, capability % 10)), capability);
    setMinimumHeight(curves_->minimumHeight() + (6 * fontMetrics().height()));  // the answer takes several lines
    follows_->setToolTip("Take the numbers from the build that is shown");
    column(this, {row({capability_, registers_, threads_, shared_, follows_, nullptr}), answer_, curves_})
        ->setStretchFactor(curves_, 1);
    connect(capability_, &QComboBox::activated, this, &OccupancyPanel::take_numbers);
    for (QSpinBox* box : {registers_, threads_, shared_})
        connect(box, &QSpinBox::valueChanged, this, &OccupancyPanel::take_numbers);
    connect(follows_, &QCheckBox::clicked, this,
            [this](bool follows) { calculate(follows ? std::nullopt : std::optional(shown_)); });
    keep_fresh(*this, [this] { refresh(); }).after(&live, &LiveBuild::changed);
}

void OccupancyPanel::calculate(std::optional<Calculation> calculation) {
    own_ = calculation;
    refresh();
}

void OccupancyPanel::take_numbers() {
    calculate(Calculation{capability_->currentData().toInt(),
                          {threads_->value(), registers_->value(), shared_->value(), shown_.demand.barriers}});
}

void OccupancyPanel::refresh() {
    const Inspection& build = live_.shown();
    if (own_)
        shown_ = *own_;
    else if (build.occupancy)
        shown_ = {build.build->options.arch.capability, demand_of(build.kernel->resources, *build.config)};
    const auto& [capability, demand] = shown_;
    const BlockLimits limits = block_limits(capability).value_or(BlockLimits{});
    capability_->setCurrentIndex(capability_->findData(capability));
    set_number(*registers_, 1, limits.registers, demand.registers);
    set_number(*threads_, 1, limits.threads, demand.threads);
    set_number(*shared_, 0, limits.shared_bytes, demand.shared_bytes);
    follows_->setChecked(!own_ && build.occupancy);

    std::vector<std::string> sentences = advice_on(capability, demand);
    if (const auto occupancy = occupancy_of(capability, demand))
        sentences.insert(sentences.begin(), describe(*occupancy));
    show_text(*answer_, qs(join(sentences, " ")), colours().text);
    curves_->show_chart(occupancy_chart(capability, demand), "The calculator does not know this architecture.");
}

}  // namespace spillway::gui
