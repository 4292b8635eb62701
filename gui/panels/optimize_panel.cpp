#include "gui/panels/optimize_panel.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QLabel>
#include <QStackedWidget>

#include "engine/base/text.hpp"
#include "engine/report/optimization_report.hpp"
#include "gui/charts/candidates_chart.hpp"
#include "gui/charts/chart_view.hpp"
#include "gui/common/flat_style.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/plain_table.hpp"
#include "gui/panels/review_panel.hpp"

namespace spillway::gui {

OptimizePanel::OptimizePanel(Workbench& bench)
    : bench_(bench),
      headline_(plain_label("optimize headline")),
      details_(plain_label("optimize details")),
      review_(button("Review", this, [this] { refresh(); })),
      apply_(with_icon(button("Apply", this, [this] { apply(); }), Icon::apply)),
      report_(with_icon(button("Report", this, [this] { emit report_wanted(); }), Icon::export_file)),
      close_(button("Close", this, [this] { emit closed(); })),
      pages_(new QStackedWidget),
      chart_(new ChartView("candidates")),
      rejected_(new PlainTable("rejected edits")) {
    headline_->setFont(text_font(TextSize::heading));
    review_->setObjectName("review patch");
    review_->setCheckable(true);
    apply_->setObjectName("apply patch");
    mark_as_primary(*apply_);
    apply_->setToolTip("Write the ticked edits into the editor. Undo takes them back.");
    close_->setToolTip("Go back to the chart of the sweep");
    for (QWidget* page : std::initializer_list<QWidget*>{chart_, new ReviewPanel(bench), rejected_})
        pages_->addWidget(page);
    QWidget* top = row({headline_, review_, apply_, report_, close_});
    top->layout()->setContentsMargins(0, 0, space::small, 0);
    static_cast<QBoxLayout*>(top->layout())->setStretch(0, 1);
    column(this, {top, details_, pages_})->setStretchFactor(pages_, 1);
    connect(&bench.optimizer, &Optimizer::started, this, [this] {
        applied_.reset();
        review_->setChecked(false);
    });
    keep_fresh(*this, [this] { refresh(); })
        .after(&bench.optimizer, &Optimizer::changed)
        .after(&bench.jobs, &GpuJobs::changed);
}

void OptimizePanel::apply() {
    applied_ = bench_.optimizer.apply();
    refresh();
}

void OptimizePanel::refresh() {
    const Optimizer& optimizer = bench_.optimizer;
    const KernelOptimization* kernel = optimizer.kernel();
    const bool has_patch = kernel != nullptr && !kernel->edits.empty();
    show_text(*headline_,
              kernel != nullptr        ? qs(headline_of(*kernel))
              : optimizer.is_running() ? "Optimizing\u2026"
                                       : "Not optimized",
              colours().text);
    if (applied_)
        show_text(*details_,
                  *applied_ ? "The patch is in the editor, and not saved yet. Undo takes it back."
                            : qs(applied_->error().message),
                  *applied_ ? colours().text : colours().error);
    else if (kernel != nullptr)
        show_text(*details_, qs(join(sentences_on(*kernel), " ")), colours().text);
    else if (optimizer.is_running())
        show_text(*details_, qs(optimizer.progress().empty() ? bench_.jobs.status() : optimizer.progress()),
                  colours().text);
    else
        show_text(*details_, bench_.jobs.problem().empty() ? "It was cancelled." : qs(bench_.jobs.problem()),
                  colours().error);
    review_->setText(has_patch ? "Review" : "What was tried");
    review_->setVisible(has_patch || (kernel != nullptr && !kernel->rejected.empty()));
    apply_->setVisible(has_patch);
    report_->setVisible(kernel != nullptr);
    close_->setVisible(!optimizer.is_running());
    if (kernel != nullptr) rejected_->show_data(rejected_table(*kernel));
    chart_->show_chart(candidates_chart(optimizer.candidates()),
                       optimizer.is_running() ? "Each candidate appears here once it is measured." : "");
    pages_->setCurrentIndex(!review_->isChecked() ? 0 : has_patch ? 1 : 2);
}

}  // namespace spillway::gui
