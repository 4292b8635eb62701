#include "gui/panels/log_panel.hpp"

#include "engine/base/text.hpp"
#include "engine/report/sweep_text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/editor/highlighting.hpp"

namespace spillway::gui {

LogPanel::LogPanel(Workbench& bench) : bench_(bench) {
    setObjectName("log");
    setAccessibleName("Log");
    setReadOnly(true);
    setPlaceholderText("Guessed launch sizes, errors and the kernels' printf output appear here.");
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setFont(code_font());
    setMaximumBlockCount(5000);
    connect(&bench.sweeper, &Sweeper::sweep_finished, this, &LogPanel::report_sweep);
    connect(&bench.buffers, &BufferReader::snapshot_taken, this, [this](const auto& snapshot) {
        if (const std::string& printed = snapshot->outcome.printed; !printed.empty())
            appendPlainText(qs(describe_printed(printed)));
    });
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

void LogPanel::report_sweep() {
    const auto results = bench_.store.results();
    reporting_.start(results->points.size(),
                     [this, results] { return [this, text = qs(sweep_log(*results))] { appendPlainText(text); }; });
}

}  // namespace spillway::gui
