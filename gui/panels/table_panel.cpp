#include "gui/panels/table_panel.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QLabel>

#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {

TablePanel::TablePanel(const QString& name)
    : note_(plain_label(name + " note")),
      table_(new PlainTable(name)),
      action_(row({nullptr, nullptr})),
      layout_(column(this, {note_, action_, table_})) {
    layout_->setStretchFactor(table_, 1);
    layout_->insertStretch(0);
    layout_->addStretch();
}

void TablePanel::set_button(QAbstractButton* button) {
    static_cast<QBoxLayout*>(action_->layout())->insertWidget(1, button);
}

void TablePanel::add_controls(QWidget* controls) {
    layout_->insertWidget(layout_->indexOf(table_), controls_ = controls);
}

void TablePanel::show_contents(const std::string& sentence, Table contents) {
    const bool is_empty = contents.rows.empty();
    show_text(*note_, qs(sentence), colours().text);
    note_->setAlignment(is_empty ? Qt::AlignCenter : Qt::AlignLeft);
    action_->setVisible(is_empty);
    table_->setVisible(!is_empty);
    if (controls_ != nullptr) controls_->setVisible(!is_empty);
    for (const int end : {0, layout_->count() - 1}) layout_->setStretch(end, is_empty ? 1 : 0);
    table_->show_data(std::move(contents));
}

void follow_picks(TablePanel& panel, Workbench& bench) {
    QObject::connect(&panel.table(), &PlainTable::picked, &panel, [&table = panel.table(), &bench](std::size_t index) {
        const auto& rows = table.contents().rows;
        if (index < rows.size() && rows[index].location && bench.live.matches_editor())
            bench.go_to(*rows[index].location);
    });
}

}  // namespace spillway::gui
