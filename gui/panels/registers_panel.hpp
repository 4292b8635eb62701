#pragma once

#include <QWidget>

#include "gui/panels/plain_table.hpp"
#include "gui/session/workbench.hpp"

class QLabel;
class QSpinBox;

namespace spillway::gui {

/// Which source lines hold registers at one instruction, or where one register is written and read.
class RegistersPanel : public QWidget {
public:
    explicit RegistersPanel(Workbench& bench);

private:
    void refresh();
    void show_live_values(std::size_t row);
    void show_register(int number);
    void pick(std::size_t row);

    Workbench& bench_;
    QSpinBox* register_;
    QLabel* note_;
    PlainTable* table_;
    std::vector<Location> lines_;    // of the table's rows
    std::vector<std::size_t> uses_;  // rows of the listing
    JobRunner tracer_{this};
};

}  // namespace spillway::gui
