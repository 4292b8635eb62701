#include "gui/panels/log_panel.hpp"

#include "engine/base/text.hpp"
#include "engine/results/measures.hpp"
#include "engine/results/verdict.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/editor/highlighting.hpp"

namespace spillway::gui {

LogPanel::LogPanel(Workbench& bench) : bench_(bench) {
    setObjectName("log");
    setAccessibleName("Log");
    setReadOnly(true);
    setPlaceholderText("What sweeps guessed, what failed, and what kernels printed.");
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setFont(code_font());
    setMaximumBlockCount(5000);
    connect(&bench.sweeper, &Sweeper::sweep_finished, this, &LogPanel::report_sweep);
    connect(&bench.sweeper, &Sweeper::snapshot_taken, this,
            [this](const auto& snapshot) { report_printed(snapshot->outcome.printed); });
}

void LogPanel::report_machine() {
    for (const auto& [part, health, found, remedy] : diagnose(bench_.tools.machine()))
        appendPlainText(qs(fmt("{}: {}{}{}", part, found, remedy.empty() ? "" : ". ", remedy)));
    if (!has_highlighting())
        appendPlainText(
            "Highlighting: this build has none. Install KF6 KSyntaxHighlighting, or set SPILLWAY_DEBIAN_MIRROR, and "
            "build again.");
    appendPlainText({});
}

void LogPanel::report_printed(const std::string& printed) {
    if (!printed.empty()) appendPlainText("One launch printed:\n" + qs(printed));
}

void LogPanel::report_sweep() {
    const Results& results = *bench_.sweeper.results();
    appendPlainText(qs(fmt("{}  {}: {}", results.created, subject_of(results), provenance(results))));
    for (const auto& guess : results.guesses) appendPlainText("Guessed: " + qs(guess));
    for (const Point& point : results.points)
        if (!point.cause.empty() && point.status != Status::not_launched)
            appendPlainText(qs(label_of(point.configuration) + ": " + point.cause));
    for (const auto& remark : results.remarks) appendPlainText(qs(remark));
    report_printed(results.printed);
    appendPlainText(qs(summary_of(results)) + "\n");
}

}  // namespace spillway::gui
