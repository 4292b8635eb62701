#pragma once

#include <QSettings>
#include <array>
#include <optional>
#include <span>

#include "engine/base/names.hpp"

namespace spillway::gui {

enum class Workspace { code, tune, profile };
inline constexpr auto workspace_names =
    make_names<Workspace>({{Workspace::code, "code"}, {Workspace::tune, "tune"}, {Workspace::profile, "profile"}});

enum class PanelId {
    launch,
    compile,
    space,
    lesson,
    log,
    listing,
    variables,
    registers,
    spills,
    loops,
    occupancy,
    variants,
    matrix,
    chart,
    points,
    parameters,
    attempts,
    lines,
    findings,
    instructions,
    stalls,
    difference
};

struct PanelEntry {
    PanelId id;
    std::optional<Workspace> workspace;  // none for those under the editor, and for the lesson in the sidebar
    const char* text;                    // with its mnemonic
    const char* keys = "";
    bool is_main = false;  // it has a place of its own, and no tab

    /// Also what settings call it.
    [[nodiscard]] QString title() const { return QString(text).remove('&'); }
};

[[nodiscard]] std::span<const PanelEntry> panel_entries();
[[nodiscard]] const PanelEntry& panel_entry(PanelId id);

/// The lower part of one side of the window.
struct TabsLayout {
    PanelId front = PanelId::launch;
    double share = 0.4;  // of the height
    bool is_folded = false;
};

struct WorkspaceLayout {
    double editor_share = 0.45;  // of the width
    TabsLayout left;
    TabsLayout right;
};

struct WindowLayout {
    Workspace workspace = Workspace::code;
    std::array<WorkspaceLayout, 3> of{{{0.45, {PanelId::launch, 0.45, true}, {PanelId::registers, 0.3}},
                                       {0.42, {PanelId::space, 0.37, true}, {PanelId::points, 0.3}},
                                       {0.42, {PanelId::launch, 0.45, true}, {PanelId::findings, 0.42}}}};

    [[nodiscard]] WorkspaceLayout& in(Workspace which) { return of.at(std::to_underlying(which)); }
};

/// Settings of format 1 have docks and no workspaces. From those come the editor's width, the panels in front, and
/// that a side whose front panel was closed is folded.
[[nodiscard]] WindowLayout read_layout(const QSettings& settings);
void write_layout(QSettings& settings, const WindowLayout& layout);

}  // namespace spillway::gui
