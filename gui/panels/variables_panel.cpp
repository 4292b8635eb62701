#include "gui/panels/variables_panel.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QSplitter>

#include "engine/base/text.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/report/variables_report.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

VariablesPanel::VariablesPanel(Workbench& bench)
    : bench_(bench),
      note_(plain_label("variables note")),
      plot_(new VariablesPlot),
      table_(new PlainTable("variables")) {
    auto* sides = new QSplitter;
    sides->addWidget(plot_);
    sides->addWidget(table_);
    sides->setSizes({5500, 4500});
    column(this, {note_, sides})->setStretchFactor(sides, 1);
    connect(table_, &PlainTable::picked, this, &VariablesPanel::pick);
    connect(plot_, &VariablesPlot::row_picked, this, [this](std::size_t row) { bench_.focus.go_to(row); });
    keep_fresh(*this, [this] { refresh(); })
        .after(&bench.focus, &RegisterFocus::changed)
        .after(&bench.live, &LiveBuild::changed);
}

void VariablesPanel::refresh() {
    const auto row = bench_.focus.row();
    refresh_plot();
    plot_->mark_row(row);
    table_runner_.abandon();
    if (!row || !bench_.live.shown().pressure) {
        const std::string problem = bench_.focus.why_no_row();
        show_text(*note_, qs(problem.empty() ? "Registers by variable appear once the SASS is ready." : problem),
                  problem.empty() ? colours().faint_text : colours().warning);
        variables_.clear();
        return table_->show_data({});
    }
    table_runner_.start(
        [this, shown = bench_.live.shown(), row = *row](const std::stop_token&, const JobRunner::Post& post) {
            const auto variables =
                syntax_of(shown.job.source, *shown.build, *shown.kernel).transform([&](const KernelSyntax& syntax) {
                    return variables_at(syntax, *shown.sass, *shown.pressure, row);
                });
            const std::string live =
                fmt("{} live at {}{}. {}", count_of(shown.pressure->at(row).count(), "register is", "registers are"),
                    opcode_of(shown.sass->at(row).text), row == peak_row(*shown.pressure) ? ", the peak" : "",
                    variables_are_inferred);
            post([=, this] {
                show_text(*note_, qs(variables ? live : variables.error().message),
                          variables ? colours().text : colours().warning);
                variables_ = variables.value_or(std::vector<VariableUse>());
                table_->show_data(variables_table(variables_));
            });
        });
}

void VariablesPanel::refresh_plot() {
    const Inspection& shown = bench_.live.shown();
    if (plotted_ == shown.pressure && plotted_launch_ == shown.config) return;
    std::tie(plotted_, plotted_launch_) = std::tie(shown.pressure, shown.config);
    plot_runner_.abandon();
    plot_->show_data({}, {});
    plot_->select({});
    if (!shown.pressure) return;
    plot_runner_.start([this, shown](const std::stop_token&, const JobRunner::Post& post) {
        const auto syntax = syntax_of(shown.job.source, *shown.build, *shown.kernel);
        if (!syntax) return;
        post([this, along = variables_along(*syntax, *shown.sass, *shown.pressure),
              steps = shown.config ? register_steps(shown.build->options.arch.capability,
                                                    demand_of(shown.kernel->resources, *shown.config))
                                   : std::vector<Step>()] { plot_->show_data(along, steps); });
    });
}

void VariablesPanel::pick(std::size_t row) {
    if (row >= variables_.size()) return;
    plot_->select(variables_[row]);
    emit bench_.focus.lines_wanted(variables_[row].lines);
}

}  // namespace spillway::gui
