#include "gui/panels/review_panel.hpp"

#include <QHeaderView>
#include <QLabel>
#include <QPlainTextEdit>
#include <QTreeWidget>
#include <QVBoxLayout>

#include "engine/base/text.hpp"
#include "engine/report/optimization_report.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

ReviewPanel::ReviewPanel(Workbench& bench)
    : bench_(bench), edits_(new QTreeWidget), about_(plain_label("review note")), patch_(new QPlainTextEdit) {
    edits_->setObjectName("patch edits");
    edits_->setAccessibleName("The patch's edits");
    edits_->setHeaderLabels({"Edit", "Gain", "Why"});
    edits_->setRootIsDecorated(false);
    edits_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    patch_->setObjectName("patch");
    patch_->setAccessibleName("The patch");
    patch_->setReadOnly(true);
    patch_->setFont(code_font());
    patch_->setLineWrapMode(QPlainTextEdit::NoWrap);
    column(this, {edits_, about_, patch_})->setStretchFactor(patch_, 1);
    connect(edits_, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem* item) {
        bench_.optimizer.choose(edits_->indexOfTopLevelItem(item), item->checkState(0) == Qt::Checked);
    });
    connect(&bench.optimizer, &Optimizer::started, this, [this] { listed_ = nullptr; });
    keep_fresh(*this, [this] { refresh(); }).after(&bench.optimizer, &Optimizer::changed);
}

void ReviewPanel::list_edits() {
    constexpr int most_rows = 6;
    const QSignalBlocker quiet(edits_);
    edits_->clear();
    for (const PatchEdit& edit : bench_.optimizer.kernel()->edits) {
        auto* item =
            new QTreeWidgetItem(edits_, {qs(edit.label), qs(speedup_cell(edit.speedup).text), qs(edit.reason)});
        item->setCheckState(0, Qt::Checked);
        item->setToolTip(1, "How much faster the patch is with this edit than without it");
        item->setToolTip(2, tool_tip(edit.reason));
    }
    edits_->setFixedHeight(edits_->header()->sizeHint().height() +
                           ((std::min(edits_->topLevelItemCount(), most_rows) + 1) * edits_->sizeHintForRow(0)));
}

void ReviewPanel::show_patch() {
    const auto patch = bench_.optimizer.patch();
    patch_->clear();
    QTextCursor cursor(patch_->document());
    const std::string text = patch ? replace_all(*patch, "\r", "") : patch.error().message;
    for (const std::string_view line : split(text, '\n')) {
        QTextCharFormat format;
        format.setForeground(line.starts_with('+')   ? colours().good
                             : line.starts_with('-') ? colours().error
                                                     : colours().text);
        cursor.insertText(qs(line) + '\n', format);
    }
    patch_->moveCursor(QTextCursor::Start);
}

void ReviewPanel::refresh() {
    const Optimizer& optimizer = bench_.optimizer;
    if (optimizer.kernel() == nullptr) return;
    if (std::exchange(listed_, optimizer.result()) != optimizer.result()) list_edits();
    std::vector notes = assumptions_of(*optimizer.kernel());
    if (std::ranges::contains(optimizer.chosen(), false))
        notes.insert(notes.begin(), "Only the whole patch was checked. This selection of its edits was not.");
    show_text(*about_, qs(join(notes, " ")), colours().warning);
    show_patch();
}

}  // namespace spillway::gui
