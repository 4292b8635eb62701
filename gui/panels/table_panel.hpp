#pragma once

#include <QWidget>

#include "gui/common/widgets.hpp"
#include "gui/panels/plain_table.hpp"
#include "gui/session/workbench.hpp"

namespace spillway::gui {

/// A table under a sentence. While the table is empty, the sentence stands in its middle, with a button that fills it.
class TablePanel : public QWidget {
public:
    explicit TablePanel(const QString& name);

    void set_button(QAbstractButton* button);
    /// Between the sentence and the table, and shown only with the table.
    void add_controls(QWidget* controls);
    void show_contents(const std::string& sentence, Table contents);
    [[nodiscard]] PlainTable& table() const { return *table_; }

private:
    QLabel* note_;
    PlainTable* table_;
    QWidget* action_;
    QWidget* controls_ = nullptr;
    QVBoxLayout* layout_;
};

/// Has a click on a row put the editor's cursor on the row's line.
void follow_picks(TablePanel& panel, Workbench& bench);

}  // namespace spillway::gui
