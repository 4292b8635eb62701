#include "gui/panels/project_list.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/kernel_tree.hpp"

namespace spillway::gui {

ProjectList::ProjectList(ProjectBrowser& browser)
    : browser_(browser),
      words_(line_edit("kernel filter", "Filter by kernel or file")),
      arch_(combo_box("kernels' architecture", "Which architecture's kernels to list")),
      grouped_(new QCheckBox("Group templates")),
      summary_(plain_label("project summary")) {
    words_->setClearButtonEnabled(true);
    grouped_->setObjectName("group instances");
    grouped_->setToolTip("List the instances of a template under its name");
    grouped_->setChecked(true);
    auto* tree = new KernelTree(browser_);
    QAbstractButton* reload = button("Reload", this, [this] { browser_.load(); });
    column(this, {row({words_, reload}), row({grouped_, nullptr, arch_}), summary_, tree})->setStretchFactor(tree, 1);
    arch_->hide();

    connect(words_, &QLineEdit::textChanged, this, &ProjectList::arrange);
    connect(arch_, &QComboBox::activated, this, &ProjectList::arrange);
    connect(grouped_, &QCheckBox::toggled, this, &ProjectList::arrange);
    const auto is_kernel = [tree](const QModelIndex& index) {
        return !tree->model()->hasChildren(index.siblingAtColumn(0));
    };
    connect(tree, &QTreeView::clicked, this, [this, is_kernel](const QModelIndex& index) {
        if (is_kernel(index)) emit kernel_clicked();
    });
    connect(tree, &QTreeView::activated, this, [this, is_kernel](const QModelIndex& index) {
        if (is_kernel(index)) emit kernel_activated();
    });
    connect(&browser_, &ProjectBrowser::state_changed, this, &ProjectList::show_summary);
    connect(&browser_, &ProjectBrowser::rows_changed, this, &ProjectList::show_architectures);
    on_palette_change(*this, [this] { show_summary(); });
}

void ProjectList::arrange() {
    Arrangement wanted = browser_.arrangement();
    wanted.filter = {words_->text().toStdString()};
    if (const auto arch = parse_arch(arch_->currentText().toStdString())) wanted.filter.arch = *arch;
    wanted.is_grouped = grouped_->isChecked();
    browser_.arrange(wanted);
}

void ProjectList::show_summary() {
    const auto& rows = browser_.rows();
    show_text(*summary_, qs(!browser_.progress().empty() || !rows ? browser_.progress() : rows->summary),
              colours().faint_text);
}

void ProjectList::show_architectures() {
    const QString chosen = arch_->currentText();
    arch_->clear();
    arch_->addItem("All");
    for (const Arch& arch : browser_.rows()->project->archs()) arch_->addItem(qs(arch.name()));
    arch_->setCurrentText(chosen);
    arch_->setVisible(arch_->count() > 2 || arch_->currentIndex() > 0);
    show_summary();
}

}  // namespace spillway::gui
