#include "gui/window/workspaces.hpp"

#include <QApplication>

#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

QStackedWidget* file_pages() {
    auto* pages = new QStackedWidget;
    pages->setObjectName("file pages");
    return pages;
}

void set_share(QSplitter& splitter, double first) {
    constexpr double whole = 100'000;  // more than any screen, so that the sizes count as proportions
    splitter.setSizes({static_cast<int>(whole * first), static_cast<int>(whole * (1 - first))});
}

}  // namespace

Workspaces::Workspaces(QWidget* file_tabs)
    : gauges_(file_pages()), sources_(file_pages()), halves_(new QSplitter), right_pages_(new QStackedWidget) {
    for (const PanelEntry& entry : panel_entries()) pages_[entry.id] = file_pages();
    auto* editor = new QWidget;
    column(editor, {file_tabs, sources_})->setStretchFactor(sources_, 1);
    left_ = make_side(editor, {});
    follow_splitter(left_.splitter, [this]() -> double& { return layout_.in(current()).left.share; }, 1);
    for (const PanelEntry& entry : panel_entries()) {
        if (!entry.is_main || !entry.workspace) continue;
        right_pages_->addWidget(rights_.emplace_back(make_side(pages_[entry.id], entry.workspace)).splitter);
        follow_splitter(rights_.back().splitter, [this]() -> double& { return layout_.in(current()).right.share; }, 1);
    }
    halves_->setChildrenCollapsible(false);
    halves_->addWidget(left_.splitter);
    halves_->addWidget(right_pages_);
    follow_splitter(halves_, [this]() -> double& { return layout_.in(current()).editor_share; }, 0);
    column(this, {halves_});
    apply_layout();
}

Workspaces::Side Workspaces::make_side(QWidget* top, std::optional<Workspace> workspace) {
    const Side side{new QSplitter(Qt::Vertical),
                    new PanelTabs(workspace ? "The workspace's panels" : "The editor's panels")};
    for (const PanelEntry& entry : panel_entries())
        if (entry.workspace == workspace && !entry.is_main) side.tabs->add(entry.title(), pages_[entry.id]);
    side.splitter->setChildrenCollapsible(false);
    side.splitter->addWidget(top);
    side.splitter->addWidget(side.tabs);
    connect(side.tabs, &PanelTabs::unfolded, this, [this, side] {
        const WorkspaceLayout& own = layout_.in(current());
        set_share(*side.splitter, 1 - (side.tabs == left_.tabs ? own.left : own.right).share);
    });
    return side;
}

void Workspaces::follow_splitter(QSplitter* splitter, const std::function<double&()>& share, int part) {
    connect(splitter, &QSplitter::splitterMoved, this, [splitter, share, part] {
        const QList<int> sizes = splitter->sizes();
        share() = std::clamp(sizes[part] / std::max<double>(1, sizes[0] + sizes[1]), 0.1, 0.9);
    });
}

QList<QWidget*> Workspaces::front_panels() const {
    QList<QWidget*> panels;
    for (QWidget* pages : {left_.tabs->current(), right().splitter->widget(0), right().tabs->current()})
        panels << static_cast<QStackedWidget*>(pages)->currentWidget();
    return panels;
}

void Workspaces::note_tabs() {
    WorkspaceLayout& own = layout_.in(current());
    for (const auto& [tabs, noted] : {std::pair{left_.tabs, &own.left}, {right().tabs, &own.right}}) {
        noted->is_folded = tabs->is_folded();
        for (const auto& [id, pages] : pages_)
            if (pages == tabs->current()) noted->front = id;
    }
}

void Workspaces::apply_layout() {
    const WorkspaceLayout own = layout_.in(current());
    right_pages_->setCurrentWidget(right().splitter);
    for (const auto& [side, tabs] : {std::pair{left_, own.left}, {right(), own.right}}) {
        side.tabs->bring_forward(pages_.at(tabs.front));
        side.tabs->set_folded(tabs.is_folded);
        set_share(*side.splitter, 1 - tabs.share);
    }
    set_share(*halves_, own.editor_share);
}

void Workspaces::show_workspace(Workspace workspace) {
    if (workspace != current()) {
        note_tabs();
        layout_.workspace = workspace;
        apply_layout();
    }
    emit workspace_shown();
}

void Workspaces::bring_forward(PanelId id) {
    const PanelEntry& entry = panel_entry(id);
    show_workspace(entry.workspace.value_or(current()));
    if (id == PanelId::lesson) emit lesson_wanted();
    if (entry.is_main) return;
    (entry.workspace ? right() : left_).tabs->bring_forward(pages_.at(id));
}

void Workspaces::fold_focused_panel() {
    for (PanelTabs* tabs : {left_.tabs, right().tabs})
        if (tabs->isAncestorOf(QApplication::focusWidget())) tabs->set_folded(true);
}

void Workspaces::widen_editor(double share) {
    double& own = layout_.in(current()).editor_share;
    set_share(*halves_, own = std::clamp(own + share, 0.1, 0.9));
}

WindowLayout Workspaces::arrangement() {
    note_tabs();
    return layout_;
}

void Workspaces::arrange(const WindowLayout& layout) {
    layout_ = layout;
    apply_layout();
    emit workspace_shown();
}

}  // namespace spillway::gui
