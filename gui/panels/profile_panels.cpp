#include "gui/panels/profile_panels.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QTextBrowser>
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/report/profile_tables.hpp"
#include "engine/sweep/profiling.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/launch_button.hpp"
#include "gui/panels/optimize_dialog.hpp"
#include "gui/panels/plain_table.hpp"
#include "gui/panels/table_panel.hpp"

namespace spillway::gui {
namespace {

/// A link that carries out the finding's remedy, if Spillway can.
QString remedy_link(const Finding& finding, std::ptrdiff_t index) {
    const QString link = " <a href='%1#%2'><b>%3</b></a>";
    if (!finding.attribute.empty())
        return link.arg("attribute").arg(index).arg(qs("Write " + finding.attribute).toHtmlEscaped());
    return has_rewrite(finding.kind) ? link.arg("optimize").arg(index).arg("Try a rewrite with Optimize") : "";
}

QString as_html(const std::vector<Finding>& findings) {
    const auto escaped = [](const std::string& text) { return qs(text).toHtmlEscaped(); };
    QString html;
    for (const Finding& finding : findings)
        html += QString("<p style='margin:0 0 7px 0'><b>%1</b>%2%3<br>%4 <i>%5</i>%6</p>")
                    .arg(escaped(title_of(finding.kind)),
                         finding.location.is_known() ? QString(", <a href='#%1'>").arg(&finding - findings.data()) +
                                                           escaped(describe(finding.location)) + "</a>"
                                                     : "",
                         describe_stake(finding).empty() ? "" : ": " + escaped(describe_stake(finding)),
                         escaped(finding.evidence), escaped(finding.advice),
                         remedy_link(finding, &finding - findings.data()));
    return html;
}

std::string about_findings(const Workbench& bench) {
    const Profiler& profiler = bench.profiler;
    if (bench.live.shown().kernel == nullptr) return "Findings appear once a kernel has compiled.";
    if (!profiler.is_current()) return "Looking\u2026";
    const std::string found =
        profiler.findings().empty() ? "No findings" : count_of(profiler.findings().size(), "finding", "findings");
    if (profiler.time())
        return found + (profiler.findings().size() > 1 ? ", ordered by the time that a fix could save." : ".");
    if (profiler.counts() != nullptr) return found + ", after an instrumented launch.";
    return found + (bench.live.gpu() ? " so far. Profile the build to find bank conflicts, divergence and stalls."
                                     : " so far. Finding bank conflicts, divergence and stalls needs a GPU.");
}

/// Why a panel has no profile to show.
std::string without_profile(const Workbench& bench, std::string_view what) {
    for (const GpuJobKind kind : {GpuJobKind::profile, GpuJobKind::point_profiles})
        if (bench.jobs.has(kind)) return bench.jobs.status_of(kind);
    if (!bench.jobs.problem().empty()) return bench.jobs.problem();
    return fmt("A profile shows {}.{}", what,
               bench.live.gpu() ? "" : " It needs a GPU: choose a remote one on the tool bar.");
}

std::string about_lines(const Workbench& bench) {
    const auto& profile = bench.profiler.shown_profile();
    if (!profile) return without_profile(bench, "each source line's time, and what its warps wait for");
    const std::string recorded = bench.profiler.recorded_on();
    const std::string not_counted = profile->counts ? "" : profile->counts.error().message;
    return fmt("{}{} {}", recorded.empty() ? "" : fmt("Recorded on {}. ", recorded),
               describe_time(*profile, bench.live.shown().kernel->resources.spills()), not_counted);
}

QString bar_legend() {
    QString html;
    for (const auto& [group, name] : stall_group_names.entries)
        html += QString("<span style='color:%1'>\u25A0</span>&nbsp;%2 &nbsp; ")
                    .arg(colours().bar_part(std::to_underlying(group)).name(), qs(name).replace(' ', "&nbsp;"));
    return html;
}

}  // namespace

QAbstractButton* profile_button(Workbench& bench, const QString& text) {
    return with_icon(
        launch_button(bench, GpuJobKind::profile, text, "Sample this build's launch, and count each line (F4)",
                      [&bench] {
                          finish_typing();
                          bench.profiler.profile();
                      }),
        Icon::profile);
}

QWidget* make_findings_panel(Workbench& bench) {
    auto* panel = new QWidget;
    QLabel* note = plain_label("findings note");
    auto* list = new QTextBrowser;
    list->setObjectName("findings");
    list->setAccessibleName("Findings");
    list->setOpenLinks(false);
    QAbstractButton* profile = profile_button(bench);
    QWidget* head = row({note, profile});
    static_cast<QBoxLayout*>(head->layout())->setStretch(0, 1);
    column(panel, {head, list})->setStretchFactor(list, 1);
    keep_fresh(*panel, [=, &bench] {
        show_text(*note, qs(about_findings(bench)), colours().text);
        profile->setVisible(bench.profiler.counts() == nullptr);
        list->setEnabled(bench.profiler.is_current());
        if (bench.profiler.is_current() || bench.profiler.findings().empty())
            list->setHtml(as_html(bench.profiler.findings()));
    }).after(&bench.profiler, &Profiler::changed);
    QObject::connect(list, &QTextBrowser::anchorClicked, panel, [=, &bench](const QUrl& address) {
        const std::size_t index = address.fragment().toUInt();
        if (index >= bench.profiler.findings().size() || !bench.live.matches_editor()) return;
        const Finding finding = bench.profiler.findings()[index];
        if (address.path() == "optimize") return make_optimize_dialog(bench, panel->window())->open();
        if (address.path() != "attribute") return bench.go_to(finding.location);
        if (const auto written = bench.set_attribute(finding.attribute); !written)
            show_text(*note, qs(written.error().message), colours().error);
    });
    return panel;
}

std::vector<std::pair<LineFigure, QString>> line_figures() {
    return {{LineFigure::time, "ti&me"},
            {LineFigure::instructions, "&instructions"},
            {LineFigure::executions, "&executions"},
            {LineFigure::lanes, "active &threads"},
            {LineFigure::conflicts, "bank &conflicts"},
            {LineFigure::sectors, "excess &sectors"}};
}

QWidget* make_lines_panel(Workbench& bench) {
    auto* panel = new TablePanel("lines");
    QComboBox* figure = combo_box("gutter figure", "The figure that the editor's gutter shows");
    for (const auto& [value, name] : line_figures()) figure->addItem("Gutter: " + QString(name).remove('&'));
    QLabel* legend = plain_label("stall legend");
    legend->setTextFormat(Qt::RichText);
    QWidget* controls = row({legend, figure, profile_button(bench, "Profile again")});
    static_cast<QBoxLayout*>(controls->layout())->setStretch(0, 1);
    panel->add_controls(controls);
    panel->set_button(profile_button(bench));
    follow_picks(*panel, bench);
    keep_fresh(*panel,
               [=, &bench] {
                   const auto& profile = bench.profiler.shown_profile();
                   figure->setCurrentIndex(static_cast<int>(bench.profiler.figure()));
                   legend->setText(bench.profiler.time() ? bar_legend() : "");
                   panel->show_contents(about_lines(bench),
                                        profile ? lines_table(*profile, bench.live.shown().job.source) : Table{});
               })
        .after(&bench.profiler, &Profiler::changed)
        .after(&bench.jobs, &GpuJobs::changed);
    QObject::connect(figure, &QComboBox::activated, panel,
                     [&bench](int index) { bench.profiler.show_figure(static_cast<LineFigure>(index)); });
    return panel;
}

QWidget* make_stalls_panel(Workbench& bench) {
    auto* panel = new TablePanel("stalls");
    panel->set_button(profile_button(bench));
    keep_fresh(*panel,
               [=, &bench] {
                   const auto time = bench.profiler.time();
                   const Counts* counts = bench.profiler.counts();
                   panel->show_contents(
                       counts != nullptr ? describe(*counts)
                       : time            ? ""
                                         : without_profile(bench, "why warps stall, and how much work the launch does"),
                       time ? stalls_table(*time) : Table{});
               })
        .after(&bench.profiler, &Profiler::changed)
        .after(&bench.jobs, &GpuJobs::changed);
    return panel;
}

QWidget* make_difference_panel(Workbench& bench) {
    auto* panel = new TablePanel("time difference");
    QComboBox* view = combo_box("difference by", "Break the difference down by line or by stall reason");
    view->addItems({"By line", "By stall reason"});
    panel->add_controls(row({view, nullptr}));
    QAbstractButton* pin = with_icon(button("Pin this build", panel, [&bench] { bench.comparer.pin(); }), Icon::pin);
    QAbstractButton* both = profile_button(bench, "Profile both");
    panel->set_button(pin);
    panel->set_button(both);
    follow_picks(*panel, bench);
    keep_fresh(*panel,
               [=, &bench] {
                   const auto& pinned = bench.profiler.pinned_profile();
                   const auto shown = bench.profiler.time();
                   pin->setVisible(!bench.comparer.is_pinned());
                   both->setVisible(bench.comparer.is_pinned());
                   if (!bench.comparer.is_pinned())
                       return panel->show_contents(
                           "To see why one build beats another, pin one and choose the other. Or Ctrl+click a second "
                           "point under Tune.",
                           {});
                   if (!pinned || !pinned->time || !shown)
                       return panel->show_contents(
                           without_profile(bench, "what accounts for the difference in time between two builds"), {});
                   const Source& source = bench.live.shown().job.source;
                   const bool shares_lines = bench.comparer.pinned().job.source == source;
                   const TimeProfile a = shares_lines ? *pinned->time : without_lines(*pinned->time);
                   const TimeProfile b = shares_lines ? *shown : without_lines(*shown);
                   auto sections = difference_sections({bench.comparer.pinned_label(), a},
                                                       {label_of(bench.live.shown_configuration()), b}, source);
                   view->setEnabled(shares_lines);
                   if (!shares_lines) view->setCurrentIndex(1);
                   panel->show_contents(sections.front().sentences.front(),
                                        std::move(sections.at(view->currentIndex()).data));
               })
        .after(&bench.profiler, &Profiler::changed)
        .after(&bench.comparer, &Comparer::changed)
        .after(&bench.jobs, &GpuJobs::changed)
        .after(view, &QComboBox::activated);
    return panel;
}

}  // namespace spillway::gui
