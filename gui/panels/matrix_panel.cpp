#include "gui/panels/matrix_panel.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QTableWidget>

#include "engine/base/text.hpp"
#include "engine/device/gpu_models.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

std::string matrix_cell(const Inspection& seen) {
    const Resources& used = seen.kernel->resources;
    return fmt("{} registers \u00B7 {} \u00B7 {} occupancy", used.marked(std::to_string(used.registers)),
               used.spill_bytes() == 0 ? "no spills" : "spills: " + format_spill(used.spill_bytes()),
               seen.occupancy ? format_percent(seen.occupancy->fraction) : "unknown");
}

void fill_matrix(QTableWidget& table, const MatrixBuilds& matrix) {
    table.setRowCount(static_cast<int>(matrix.archs().size()));
    table.setColumnCount(static_cast<int>(matrix.toolkits().size()));
    for (int column = 0; const auto& toolkit : matrix.toolkits())  // until a build tells its version
        table.setHorizontalHeaderItem(column++,
                                      new QTableWidgetItem(printable(toolkit->toolchain().root.filename().native())));
    for (int row = 0; row < table.rowCount(); ++row) {
        const Arch& arch = matrix.archs()[row];
        const auto models = gpu_models(arch.capability);
        table.setVerticalHeaderItem(
            row, new QTableWidgetItem(qs(fmt("{}  {}", arch.name(), models.empty() ? "" : models.front().name))));
        for (int column = 0; column < table.columnCount(); ++column) {
            const auto* build = matrix.build_at({static_cast<std::size_t>(row), static_cast<std::size_t>(column)});
            const std::string text = build == nullptr ? "Compiling\u2026"
                                     : *build         ? matrix_cell(**build)
                                                      : build->error().message;
            auto* item = new QTableWidgetItem(shortened(qs(text)));
            item->setToolTip(tool_tip(text));
            if (build != nullptr && (!*build || (*build)->kernel->resources.spills()))
                item->setForeground(colours().warning);
            table.setItem(row, column, item);
            if (build == nullptr || !*build) continue;
            auto* heading =
                new QTableWidgetItem(qs(compiler_label((*build)->build->compiler, (*build)->build->compiler_version)));
            heading->setToolTip(tool_tip(matrix.toolkits()[column]->toolchain().root.native()));
            table.setHorizontalHeaderItem(column, heading);
        }
    }
}

}  // namespace

QWidget* make_matrix_panel(Workbench& bench, const std::function<void()>& compared) {
    auto* panel = new QWidget;
    auto* table = new QTableWidget;
    table->setObjectName("matrix");
    table->setAccessibleName("The kernel for each architecture and toolkit");
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setSelectionMode(QAbstractItemView::MultiSelection);
    table->setTabKeyNavigation(false);
    table->setWordWrap(false);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table->verticalHeader()->setMinimumSectionSize(0);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + space::small);
    QLabel* note = plain_label("matrix note");
    QAbstractButton* compare = button("Compare the two", panel, [=, &bench] {
        const auto place = [cells = table->selectionModel()->selectedIndexes()](int index) {
            return MatrixBuilds::Place{static_cast<std::size_t>(cells[index].row()),
                                       static_cast<std::size_t>(cells[index].column())};
        };
        bench.matrix.compare(place(0), place(1));
        compared();
    });
    QWidget* head = row({note, compare});
    static_cast<QBoxLayout*>(head->layout())->setStretch(0, 1);
    column(panel, {head, table})->setStretchFactor(table, 1);
    const auto follow_selection = [=] { compare->setEnabled(table->selectionModel()->selectedIndexes().size() == 2); };
    QObject::connect(table, &QTableWidget::itemSelectionChanged, panel, follow_selection);
    on_visibility_change(*panel, [&bench](bool is_visible) { bench.matrix.set_wanted(is_visible); });
    keep_fresh(*panel, [=, &bench] {
        const Inspection& shown = bench.live.shown();
        const std::string block = shown.config ? fmt("Blocks of {} threads. ", to_string(shown.config->block)) : "";
        show_text(*note,
                  qs(shown.kernel == nullptr ? "The table appears once a kernel has compiled."
                                             : block + "Select two cells to compare their code."),
                  colours().text);
        fill_matrix(*table, bench.matrix);
        follow_selection();
    }).after(&bench.matrix, &MatrixBuilds::changed);
    return panel;
}

}  // namespace spillway::gui
