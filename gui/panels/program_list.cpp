#include "gui/panels/program_list.hpp"

#include <QFileDialog>
#include <QShortcut>

#include "engine/base/text.hpp"
#include "engine/report/program_report.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/launch_timeline.hpp"
#include "gui/panels/plain_table.hpp"

namespace spillway::gui {

ProgramList::ProgramList(Capturer& capturer)
    : capturer_(capturer),
      kernels_(new PlainTable("program's kernels")),
      timeline_(new LaunchTimeline),
      details_(plain_label("kernel details")),
      status_(plain_label("program status")),
      problem_(plain_label("program problem")),
      choose_(button("Choose its source\u2026", this, [this] { ask_for_source(); })) {
    setObjectName("program list");
    choose_->setObjectName("choose source");
    QVBoxLayout* layout = column(this, {kernels_, details_, timeline_, status_, problem_, choose_});
    layout->setStretchFactor(kernels_, 1);
    layout->setSpacing(space::medium);
    layout->setContentsMargins(space::small, 0, space::small, space::small);

    connect(kernels_, &PlainTable::clicked, this, &ProgramList::open_row);
    new QShortcut(Qt::Key_Return, kernels_, this, [this] { open_row(kernels_->currentIndex()); }, Qt::WidgetShortcut);
    connect(kernels_, &PlainTable::picked, this, [this](std::size_t row) {
        picked_ = row;
        refresh();
    });
    connect(&capturer_, &Capturer::recorded, this, [this] {
        picked_.reset();
        QMetaObject::invokeMethod(kernels_, qOverload<>(&QWidget::setFocus), Qt::QueuedConnection);  // once it is shown
    });
    keep_fresh(*this, [this] { refresh(); }).after(&capturer_, &Capturer::changed);
}

void ProgramList::open_row(const QModelIndex& index) {
    if (index.isValid() && kernels_->row_of(index) < capturer_.survey().report.kernels.size())
        capturer_.open_kernel(kernels_->row_of(index));
}

void ProgramList::ask_for_source() {
    const QString file = QFileDialog::getOpenFileName(this, "Choose the kernel's source", {},
                                                      "CUDA sources (*.cu *.cuh);;All files (*)");
    if (!file.isEmpty()) capturer_.use_source(to_path(file));
}

void ProgramList::refresh() {
    const ProgramSurvey& survey = capturer_.survey();
    const std::string unplaced = capturer_.kernel_without_source();
    const Table table = brief_kernels_table(survey);
    if (picked_ >= table.rows.size()) picked_.reset();
    if (table != kernels_->contents()) {
        kernels_->show_data(table);
        kernels_->select(picked_);
    }
    timeline_->show_kernels(survey.report.kernels);
    show_text(*details_,
              table.rows.empty() ? "Capture a program to see its kernels here."
              : picked_          ? shortened(qs(after(table.rows[*picked_].about, "\n")))
                                 : "Click a kernel to open its source.",
              colours().faint_text);
    show_text(*status_,
              shortened(qs(capturer_.is_busy() ? capturer_.status()
                           : !unplaced.empty() ? fmt("{} is captured, but no line information (-lineinfo) or "
                                                     "compile_commands.json leads to its source.",
                                                     unqualified_name(unplaced))
                                               : idle_remark(survey.report))),
              colours().text);
    show_text(*problem_, shortened(qs(capturer_.problem())), colours().error);
    choose_->setVisible(!unplaced.empty());
}

}  // namespace spillway::gui
