#include "gui/window/keyboard.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QToolTip>
#include <algorithm>

#include "gui/charts/chart_view.hpp"
#include "gui/editor/code_editor.hpp"

namespace spillway::gui {
namespace {

QString about_current_row(const QAbstractItemView& view) {
    const QModelIndex current = view.currentIndex();
    QStringList tips;
    for (int column = 0; current.siblingAtColumn(column).isValid(); ++column)
        tips << current.siblingAtColumn(column).data(Qt::ToolTipRole).toString();
    tips.removeDuplicates();
    return tips.join("");
}

}  // namespace

void explain_focus() {
    QWidget* focused = QApplication::focusWidget();
    if (focused == nullptr) return;
    QString text = focused->toolTip();
    QPoint place = focused->mapToGlobal(focused->rect().center());
    if (const auto* editor = qobject_cast<CodeEditor*>(focused)) {
        text = editor->about_current_line();
        place = editor->viewport()->mapToGlobal(editor->cursorRect().bottomLeft());
    } else if (const auto* view = qobject_cast<QAbstractItemView*>(focused)) {
        text = about_current_row(*view);
        place = view->viewport()->mapToGlobal(QPoint(0, view->visualRect(view->currentIndex()).bottom()));
    } else if (const auto* chart = qobject_cast<ChartView*>(focused)) {
        text = chart->about_selection();
    }
    QToolTip::showText(place, text.isEmpty() ? "This item has no further explanation." : text, focused);
}

}  // namespace spillway::gui
