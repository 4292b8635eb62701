#include "gui/window/layout.hpp"

#include <QDockWidget>
#include <QMainWindow>
#include <QSplitter>
#include <QTabBar>
#include <algorithm>

#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

constexpr auto all_panels = std::to_array<PanelEntry>({{PanelId::launch, {}, "&Launch", "Alt+3"},
                                                       {PanelId::compile, {}, "Compile"},
                                                       {PanelId::space, {}, "Sp&ace"},
                                                       {PanelId::lesson, {}, "L&esson", "Alt+4", true},
                                                       {PanelId::log, {}, "Lo&g", "Alt+0"},
                                                       {PanelId::listing, Workspace::code, "Listing", "Alt+2", true},
                                                       {PanelId::variables, Workspace::code, "Varia&bles"},
                                                       {PanelId::registers, Workspace::code, "&Registers", "Alt+8"},
                                                       {PanelId::spills, Workspace::code, "&Spills"},
                                                       {PanelId::loops, Workspace::code, "Loops"},
                                                       {PanelId::occupancy, Workspace::code, "&Occupancy", "Alt+9"},
                                                       {PanelId::variants, Workspace::code, "&Variants"},
                                                       {PanelId::matrix, Workspace::code, "Matri&x"},
                                                       {PanelId::chart, Workspace::tune, "&Chart", "Alt+5", true},
                                                       {PanelId::points, Workspace::tune, "&Points", "Alt+6"},
                                                       {PanelId::parameters, Workspace::tune, "Para&meters"},
                                                       {PanelId::attempts, Workspace::tune, "A&ttempts"},
                                                       {PanelId::lines, Workspace::profile, "L&ines", "", true},
                                                       {PanelId::findings, Workspace::profile, "&Findings", "Alt+7"},
                                                       {PanelId::instructions, Workspace::profile, "I&nstructions"},
                                                       {PanelId::stalls, Workspace::profile, "Stalls"},
                                                       {PanelId::difference, Workspace::profile, "&Why"}});

/// Null unless that workspace, or for none the editor's side, has a tab of that name.
const PanelEntry* tab_named(const QString& title, std::optional<Workspace> workspace) {
    const auto* const found = std::ranges::find(all_panels, title, &PanelEntry::title);
    return found != all_panels.end() && !found->is_main && found->workspace == workspace ? found : nullptr;
}

void read_share(const QVariant& value, double& share) {
    if (value.toDouble() > 0) share = std::clamp(value.toDouble(), 0.1, 0.9);
}

void read_tabs(const QSettings& settings, const QString& key, std::optional<Workspace> workspace, TabsLayout& tabs) {
    if (const PanelEntry* front = tab_named(settings.value(key + "/front").toString(), workspace))
        tabs.front = front->id;
    read_share(settings.value(key + "/share"), tabs.share);
    tabs.is_folded = settings.value(key + "/folded", tabs.is_folded).toBool();
}

/// Only Qt can read its own states, and only into widgets.
WindowLayout layout_of_docks(const QByteArray& docks, const QByteArray& splitter_state) {
    WindowLayout layout;
    QMainWindow window;
    window.setAttribute(Qt::WA_DontShowOnScreen);
    for (const PanelEntry& entry : all_panels) {
        auto* dock = new QDockWidget(entry.title());
        dock->setObjectName(entry.title());
        window.addDockWidget(Qt::RightDockWidgetArea, dock);
    }
    window.restoreState(docks);
    for (QDockWidget* dock : window.findChildren<QDockWidget*>()) dock->setAttribute(Qt::WA_DontShowOnScreen);
    window.show();
    for (const QTabBar* tabs : window.findChildren<QTabBar*>())
        for (const Workspace workspace : std::views::keys(workspace_names.entries)) {
            const QString title = tabs->tabText(tabs->currentIndex());
            if (const PanelEntry* front = tab_named(title, workspace)) layout.in(workspace).right.front = front->id;
            if (const PanelEntry* front = tab_named(title, {}); front != nullptr && workspace != Workspace::tune)
                layout.in(workspace).left.front = front->id;
        }
    for (WorkspaceLayout& each : layout.of)
        for (TabsLayout* tabs : {&each.left, &each.right})
            if (tabs->front != PanelId::space)
                tabs->is_folded = window.findChild<QDockWidget*>(panel_entry(tabs->front).title())->isHidden();

    QSplitter splitter;
    splitter.setAttribute(Qt::WA_DontShowOnScreen);
    for (int side = 0; side < 2; ++side) splitter.addWidget(new QWidget);
    splitter.resize(1000, 100);
    splitter.show();
    if (splitter.restoreState(splitter_state))
        read_share(splitter.sizes().front() / 1000.0, layout.in(Workspace::code).editor_share);
    return layout;
}

}  // namespace

std::span<const PanelEntry> panel_entries() {
    return all_panels;
}

const PanelEntry& panel_entry(PanelId id) {
    return *std::ranges::find(all_panels, id, &PanelEntry::id);
}

WindowLayout read_layout(const QSettings& settings) {
    if (!settings.contains("layout/workspace") && settings.contains("window/docks"))
        return layout_of_docks(settings.value("window/docks").toByteArray(),
                               settings.value("window/splitter").toByteArray());
    WindowLayout layout{
        workspace_names.parse(settings.value("layout/workspace").toString().toStdString()).value_or(Workspace::code)};
    for (const auto& [workspace, name] : workspace_names.entries) {
        const QString key = "layout/" + qs(name);
        read_share(settings.value(key + "/editor"), layout.in(workspace).editor_share);
        read_tabs(settings, key + "/left", {}, layout.in(workspace).left);
        read_tabs(settings, key + "/right", workspace, layout.in(workspace).right);
    }
    return layout;
}

void write_layout(QSettings& settings, const WindowLayout& layout) {
    settings.setValue("layout/workspace", qs(workspace_names[layout.workspace]));
    for (const auto& [workspace, name] : workspace_names.entries) {
        const QString key = "layout/" + qs(name);
        const WorkspaceLayout& own = layout.of.at(std::to_underlying(workspace));
        settings.setValue(key + "/editor", own.editor_share);
        for (const auto& [side, tabs] : {std::pair{"/left", own.left}, {"/right", own.right}}) {
            settings.setValue(key + side + "/front", panel_entry(tabs.front).title());
            settings.setValue(key + side + "/share", tabs.share);
            settings.setValue(key + side + "/folded", tabs.is_folded);
        }
    }
}

}  // namespace spillway::gui
