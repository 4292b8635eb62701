#include "gui/panels/profile_panels.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QTextBrowser>
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/report/code_tables.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/plain_table.hpp"

namespace spillway::gui {
namespace {

QString as_html(const std::vector<Finding>& findings) {
    const auto escaped = [](const std::string& text) { return qs(text).toHtmlEscaped(); };
    QString html;
    for (const Finding& finding : findings)
        html += QString("<p style='margin:0 0 7px 0'><b>%1</b>%2<br>%3 <i>%4</i></p>")
                    .arg(escaped(title_of(finding.kind)),
                         finding.location.is_known() ? QString(", <a href='#%1'>").arg(&finding - findings.data()) +
                                                           escaped(describe(finding.location)) + "</a>"
                                                     : "",
                         escaped(finding.evidence), escaped(finding.advice));
    return html;
}

std::string about_findings(const Workbench& bench) {
    const Profiler& profiler = bench.profiler;
    if (bench.live.shown().kernel == nullptr) return "There is no kernel to look at yet.";
    if (!profiler.is_current()) return "Looking\u2026";
    const std::string found =
        profiler.findings().empty() ? "No findings" : count_of(profiler.findings().size(), "finding", "findings");
    if (profiler.counts() != nullptr) return found + ", after an instrumented launch.";
    return found + (bench.live.gpu()
                        ? " so far. Conflicts, divergence and access patterns need an instrumented launch (Count)."
                        : " so far. Conflicts, divergence and access patterns need a GPU.");
}

QAbstractButton* count_button(Workbench& bench) {
    QAbstractButton* made = button("Count", &bench.profiler, [&bench] { bench.profiler.count(); });
    keep_fresh(*made,
               [made, &bench] {
                   made->setEnabled(bench.live.gpu().has_value() && !bench.sweeper.is_running());
                   made->setToolTip(bench.live.gpu() ? "Launch an instrumented copy of this build once (F4)"
                                                     : "Counting needs a GPU");
               })
        .after(&bench.sweeper, &Sweeper::changed)
        .after(&bench.tools, &Tools::gpus_found);
    return made;
}

}  // namespace

QWidget* make_findings_panel(Workbench& bench) {
    auto* panel = new QWidget;
    QLabel* note = plain_label("findings note");
    auto* list = new QTextBrowser;
    list->setObjectName("findings");
    list->setAccessibleName("Findings");
    list->setOpenLinks(false);
    QWidget* head = row({note, count_button(bench)});
    static_cast<QBoxLayout*>(head->layout())->setStretch(0, 1);
    column(panel, {head, list})->setStretchFactor(list, 1);
    keep_fresh(*panel, [=, &bench] {
        show_text(*note, qs(about_findings(bench)), colours().text);
        list->setEnabled(bench.profiler.is_current());
        if (bench.profiler.is_current() || bench.profiler.findings().empty())
            list->setHtml(as_html(bench.profiler.findings()));
    }).after(&bench.profiler, &Profiler::changed);
    QObject::connect(list, &QTextBrowser::anchorClicked, panel, [&bench](const QUrl& address) {
        const auto& findings = bench.profiler.findings();
        if (const std::size_t index = address.fragment().toUInt();
            index < findings.size() && bench.live.matches_editor())
            bench.go_to(findings[index].location);
    });
    return panel;
}

std::vector<std::pair<LineFigure, QString>> line_figures() {
    return {{LineFigure::instructions, "&instructions"},
            {LineFigure::executions, "&executions"},
            {LineFigure::lanes, "active &threads"},
            {LineFigure::conflicts, "bank &conflicts"},
            {LineFigure::sectors, "excess &sectors"}};
}

QWidget* make_lines_panel(Workbench& bench) {
    auto* panel = new QWidget;
    QLabel* note = plain_label("lines note");
    auto* table = new PlainTable("lines");
    QComboBox* figure = combo_box("gutter figure", "The count that the editor's gutter shows");
    for (const auto& [value, name] : line_figures()) figure->addItem("Gutter: " + QString(name).remove('&'));
    column(panel, {row({count_button(bench), nullptr, figure}), note, table})->setStretchFactor(table, 1);
    keep_fresh(*panel, [=, &bench] {
        figure->setCurrentIndex(static_cast<int>(bench.profiler.figure()));
        const Counts* counts = bench.profiler.counts();
        show_text(
            *note,
            counts != nullptr
                ? qs(describe(*counts))
                : "Count launches an instrumented copy of this build once, on a GPU. It needs no hardware counters.",
            colours().text);
        table->show_data(counts != nullptr ? lines_table(*counts, bench.live.shown().job.source) : Table{});
    }).after(&bench.profiler, &Profiler::changed);
    QObject::connect(figure, &QComboBox::activated, panel,
                     [&bench](int index) { bench.profiler.show_figure(static_cast<LineFigure>(index)); });
    QObject::connect(table, &PlainTable::picked, panel, [&bench](std::size_t index) {
        const Counts* counts = bench.profiler.counts();
        if (counts != nullptr && index < counts->lines.size() && bench.live.matches_editor())
            bench.go_to(counts->lines[index].location);
    });
    return panel;
}

}  // namespace spillway::gui
