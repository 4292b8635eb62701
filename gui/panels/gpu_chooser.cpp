#include "gui/panels/gpu_chooser.hpp"

#include <QAbstractItemView>
#include <QComboBox>

#include "engine/base/text.hpp"
#include "gui/common/menus.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/remotes_dialog.hpp"

namespace spillway::gui {
namespace {

struct Entry {
    std::string text;
    std::optional<Remote> remote;
    int gpu = 0;
    bool is_chosen = false;
};

std::vector<Entry> entries_of(const Workbench& bench) {
    const Tools& tools = bench.tools;
    std::vector<Entry> entries;
    const auto add_gpus = [&](const Result<std::vector<Gpu>>& gpus, const std::optional<Remote>& remote,
                              const std::string& if_none) {
        const bool is_in_use = remote == tools.remote();
        if (!gpus) entries.push_back({if_none, remote, 0, is_in_use});
        for (const Gpu& gpu : gpus.value_or(std::vector<Gpu>()))
            entries.push_back({fmt("{}GPU {}: {}", remote ? remote->name + ", " : "", gpu.index, gpu.name), remote,
                               gpu.index, is_in_use && gpu.index == bench.live.choices().gpu});
    };
    add_gpus(tools.local_gpus(), std::nullopt,
             tools.remote() || tools.knows_gpus() ? "No GPU: compile only" : "Looking for a GPU\u2026");
    std::vector<Remote> remotes = tools.saved_remotes().value_or(std::vector<Remote>());
    if (tools.remote() && !std::ranges::contains(remotes, *tools.remote())) remotes.push_back(*tools.remote());
    for (const Remote& remote : remotes) {
        if (remote != tools.remote())
            entries.push_back({remote.name + " (remote)", remote});
        else if (tools.knows_gpus())
            add_gpus(tools.machine().gpus, remote, remote.name + ": not available");
        else
            entries.push_back(
                {remote.name + (tools.connection_stage() == ConnectionStage::queued ? ": in Slurm's queue\u2026"
                                                                                    : ": connecting\u2026"),
                 remote, 0, true});
    }
    return entries;
}

void choose(Workbench& bench, const Entry& entry) {
    const auto choose_gpu = [&](int index) {
        Choices choices = bench.live.choices();
        choices.gpu = index;
        bench.live.choose(choices);
    };
    Tools& tools = bench.tools;
    const bool tries_again = entry.remote && tools.knows_gpus() && !tools.machine().gpus;
    if (entry.remote != tools.remote() || tries_again) {
        choose_gpu(0);  // which every machine with a GPU has
        tools.use_remote(entry.remote);
    }
    choose_gpu(entry.gpu);
}

void edit_remotes(Workbench& bench, QWidget* parent) {
    (new RemotesDialog(
         bench.tools, [&bench](const Remote& remote) { choose(bench, {.remote = remote}); }, parent))
        ->open();
}

}  // namespace

QComboBox* gpu_chooser(Workbench& bench) {
    QComboBox* box = combo_box("gpu", "The GPU that runs the kernels");
    const auto refresh = [box, &bench] {
        box->clear();
        for (const Entry& entry : entries_of(bench)) {
            box->addItem(shortened(qs(entry.text), 60));
            if (entry.is_chosen) box->setCurrentIndex(box->count() - 1);
        }
        box->addItem("Remote GPUs\u2026");
        box->view()->setMinimumWidth(box->view()->sizeHintForColumn(0) + 30);
        const auto& gpus = bench.tools.machine().gpus;
        box->setToolTip(tool_tip(gpus ? "The GPU that runs the kernels" : gpus.error().message));
    };
    QObject::connect(box, &QComboBox::activated, box, [box, &bench, refresh](int index) {
        if (const auto entries = entries_of(bench); index < std::ssize(entries))
            choose(bench, entries[index]);
        else
            edit_remotes(bench, box->window());
        refresh();
    });
    QObject::connect(&bench.live, &LiveBuild::choices_changed, box, refresh);
    QObject::connect(&bench.tools, &Tools::remotes_changed, box, refresh);
    refresh();
    return box;
}

QMenu* gpu_menu(Workbench& bench, QWidget* parent) {
    auto* menu = new QMenu("&GPU", parent);
    QAction* last = add(*menu, "&Remote GPUs\u2026", {}, [&bench, parent] { edit_remotes(bench, parent); });
    QAction* gap = menu->insertSeparator(last);
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, gap, &bench] {
        while (menu->actions().front() != gap) delete menu->actions().front();
        for (const Entry& entry : entries_of(bench)) {
            QAction* action =
                add(*menu, qs(entry.text).replace("&", "&&"), {}, [&bench, entry] { choose(bench, entry); });
            action->setCheckable(true);
            action->setChecked(entry.is_chosen);
            menu->insertAction(gap, action);
        }
    });
    return menu;
}

}  // namespace spillway::gui
