#include "gui/panels/space_panel.hpp"

#include <QFormLayout>

#include "engine/base/text.hpp"
#include "gui/common/menus.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {

SpacePanel::SpacePanel(Workbench& bench)
    : bench_(bench),
      caps_(line_edit("caps", "automatic, or 32,64,none, or 24:128:8")),
      blocks_(line_edit("blocks", "as launched, or 128,256, or 16x16")),
      vary_(line_edit("vary", "TILE=16,32; UNROLL=1,4")),
      where_(line_edit("where", "TILE % block_x == 0")),
      budget_(line_edit("budget", "all points, or 100, or 30s")),
      options_(new QMenu("Sweep &options", this)) {
    auto* page = new QWidget;
    auto* form = new QFormLayout(page);
    form->setContentsMargins(space::medium, space::medium, space::medium, 0);
    form->setVerticalSpacing(space::small);
    for (const auto& [name, edit] : {std::pair{"Register caps", caps_},
                                     {"Block sizes", blocks_},
                                     {"Defines to vary", vary_},
                                     {"Restrictions", where_},
                                     {"Search budget", budget_}}) {
        form->addRow(name, edit);
        edit->setAccessibleName(name);
    }
    QLabel* size = plain_label("sweep size");
    QWidget* last = row({size, nullptr, menu_button("Options", options_)});
    last->layout()->setContentsMargins({});
    static_cast<QBoxLayout*>(last->layout())->setStretch(0, 1);
    size->setContentsMargins({});
    form->addRow(last);
    setWidget(page);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    connect_boxes();
    fill_options();
    keep_fresh(*this,
               [size, &bench] {
                   const auto text = bench.sweeper.size();
                   show_text(*size, qs(text ? *text : text.error().message),
                             text ? colours().faint_text : colours().error);
               })
        .after(&bench.live, &LiveBuild::changed)
        .after(&bench.sweeper, &Sweeper::axes_changed);
}

void SpacePanel::connect_boxes() {
    caps_->setToolTip("The caps to try: auto, a list such as 32,64,none, or a range such as 24:128:8");
    blocks_->setToolTip("Block sizes to try: 64,128,256 or 32:512:32 or 16x16,32x8. Each is tried with each cap.");
    vary_->setToolTip("Macros to vary. Each value gets its own line on the chart: TILE=16,32; UNROLL=1,4");
    where_->setToolTip("Restrictions, with semicolons between: block_x * block_y <= 1024; TILE % block_x == 0");
    budget_->setToolTip("Search a large space, and stop after this many points or this long: 100, 30s, 5min");
    for (QLineEdit* edit : {caps_, blocks_, vary_, where_, budget_}) {
        connect(edit, &QLineEdit::returnPressed, this, &SpacePanel::sweep_wanted);
        connect(edit, &QLineEdit::textChanged, this, [this] {
            AxesText axes = bench_.sweeper.axes();
            axes.caps = caps_->text().toStdString();
            axes.blocks = blocks_->text().toStdString();
            axes.vary.clear();
            for (const QString& part : vary_->text().split(';')) axes.vary.push_back(part.toStdString());
            axes.restrictions.clear();
            for (const QString& part : where_->text().split(';')) axes.restrictions.push_back(part.toStdString());
            axes.budget = budget_->text().toStdString();
            bench_.sweeper.set_axes(axes);
        });
    }
    connect(&bench_.sweeper, &Sweeper::axes_changed, this, [this] {
        const AxesText& axes = bench_.sweeper.axes();
        for (const auto& [edit, text] : {std::pair{caps_, axes.caps},
                                         {blocks_, axes.blocks},
                                         {vary_, join(axes.vary, ";")},
                                         {where_, join(axes.restrictions, ";")},
                                         {budget_, axes.budget}}) {
            const QSignalBlocker quiet(edit);
            if (edit->text() == qs(text)) continue;
            edit->setText(qs(text));
            edit->setCursorPosition(0);
        }
    });
}

void SpacePanel::fill_options() {
    Sweeper& sweeper = bench_.sweeper;
    add_switch(
        *options_, "&Thorough: time slow points as precisely as fast ones",
        [&sweeper] { return sweeper.is_thorough(); }, [&sweeper](bool on) { sweeper.set_thorough(on); });
    add_switch(
        *options_, "&Repeat after each edit", [&sweeper] { return sweeper.repeats(); },
        [&sweeper](bool on) { sweeper.set_repeats(on); });
    add_switch(
        *options_, "Also try &spilling to shared memory", [&sweeper] { return sweeper.axes().spills_to_shared; },
        [&sweeper](bool on) {
            AxesText axes = sweeper.axes();
            axes.spills_to_shared = on;
            sweeper.set_axes(axes);
        });
    options_->addSeparator();
    add_choices<PaddingSweep>(
        *options_,
        {{PaddingSweep::automatic, "Pad shared memory where &caps do not change the occupancy"},
         {PaddingSweep::on, "&Always pad shared memory"},
         {PaddingSweep::off, "&Never pad shared memory"}},
        [this] { return bench_.sweeper.axes().padding; },
        [this](PaddingSweep padding) {
            AxesText axes = bench_.sweeper.axes();
            axes.padding = padding;
            bench_.sweeper.set_axes(axes);
        });
}

}  // namespace spillway::gui
