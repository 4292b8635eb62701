#include "gui/panels/registers_panel.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QLabel>
#include <QSpinBox>

#include "engine/base/text.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/report/code_tables.hpp"
#include "engine/report/sweep_tables.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

RegistersPanel::RegistersPanel(Workbench& bench)
    : bench_(bench),
      register_(new QSpinBox),
      note_(plain_label("registers note")),
      table_(new PlainTable("live values")) {
    register_->setObjectName("register");
    register_->setAccessibleName("The register to follow");
    register_->setRange(-1, max_registers - 1);
    register_->setValue(-1);
    register_->setPrefix("R");
    register_->setSpecialValueText("all registers");
    register_->setToolTip("The register to follow. A click on one in the SASS picks it too.");
    const auto go = [this](const char* text, RegisterFocus::Goal goal) {
        return button(text, this, [this, goal] {
            bench_.focus.pick_register({});
            bench_.focus.go_to(goal);
        });
    };
    column(this, {row({go("Go to the peak", RegisterFocus::Goal::peak),
                       go("Next barrier", RegisterFocus::Goal::next_barrier), nullptr, register_}),
                  note_, table_})
        ->setStretchFactor(table_, 1);
    connect(register_, &QSpinBox::valueChanged, this,
            [this](int number) { bench_.focus.pick_register(number < 0 ? std::nullopt : std::optional(number)); });
    connect(table_, &PlainTable::picked, this, &RegistersPanel::pick);
    keep_fresh(*this, [this] { refresh(); }).after(&bench.focus, &RegisterFocus::changed);
}

void RegistersPanel::refresh() {
    const auto at = bench_.focus.row();
    const auto number = bench_.focus.picked_register();
    const QSignalBlocker quiet(register_);
    register_->setValue(number.value_or(-1));
    tracer_.abandon();
    lines_.clear();
    uses_.clear();
    if (at) return number ? show_register(*number) : show_live_values(*at);
    if (const std::string problem = bench_.focus.why_no_row(); !problem.empty())
        show_text(*note_, qs(problem), colours().warning);
    else
        show_text(*note_, "Live registers appear once the SASS is ready.", colours().faint_text);
    table_->show_data({});
}

void RegistersPanel::show_live_values(std::size_t row) {
    const Inspection& shown = bench_.live.shown();
    const ListingLine& line = shown.sass->at(row);
    const int live = shown.pressure->at(row).count();
    const int peak = shown.pressure->at(peak_row(*shown.pressure).value_or(row)).count();
    const std::string place = line.origin ? fmt(" ({})", describe(line.location())) : "";
    show_text(
        *note_,
        qs(fmt("{} live at {}{}{}. The values come from these lines:", count_of(live, "register is", "registers are"),
               opcode_of(line.text), place, live == peak ? ", the peak" : fmt("; the peak is {}", peak))),
        colours().text);
    const auto show = [this](const std::vector<LiveValues>& values) {
        for (const LiveValues& each : values) lines_.push_back(each.location);
        table_->show_data(live_values_table(values, bench_.live.shown().job.source));
    };
    constexpr std::size_t most_traced_at_once = 5000;  // more rows would hold up the window
    if (shown.sass->size() <= most_traced_at_once) return show(live_values(*shown.sass, *shown.pressure, row));
    table_->show_data({});
    tracer_.start(
        [=, sass = shown.sass, pressure = shown.pressure](const std::stop_token&, const JobRunner::Post& post) {
            post([show, values = live_values(*sass, *pressure, row)] { show(values); });
        });
}

void RegistersPanel::show_register(int number) {
    const Inspection& shown = bench_.live.shown();
    std::size_t writes = 0;
    std::size_t reads = 0;
    for (std::size_t row = 0; row < shown.pressure->size(); ++row) {
        const RegisterUse& use = (*shown.pressure)[row];
        writes += use.written[number] ? 1 : 0;
        reads += use.read[number] ? 1 : 0;
        if (use.written[number] || use.read[number]) uses_.push_back(row);
    }
    show_text(
        *note_,
        qs(fmt("R{} is written by {} and read by {}.", number, count_of(writes, "instruction", "instructions"), reads)),
        colours().text);
    table_->show_data(register_table(shown, number, uses_));
}

void RegistersPanel::pick(std::size_t row) {
    if (row < uses_.size()) bench_.focus.go_to(uses_[row]);
    if (row < lines_.size() && bench_.live.matches_editor()) bench_.go_to(lines_[row]);
}

}  // namespace spillway::gui
