#include "gui/keyboard.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QToolTip>
#include <algorithm>

#include "gui/charts/chart_view.hpp"
#include "gui/editor/code_editor.hpp"

namespace spillway::gui {
namespace {

QWidget* entry_of(QWidget& part) {
    const auto is_open = [&](const QWidget* widget) {
        return widget != nullptr && (widget == &part || widget->isVisibleTo(&part)) && widget->isEnabled() &&
               (widget->focusPolicy() & Qt::TabFocus) != 0;
    };
    if (is_open(part.focusWidget())) return part.focusWidget();
    if (is_open(&part)) return &part;
    for (QWidget* view : part.findChildren<QAbstractScrollArea*>())
        if (is_open(view) && !view->isWindow()) return view;
    for (QWidget* widget = part.nextInFocusChain(); widget != &part; widget = widget->nextInFocusChain())
        if (part.isAncestorOf(widget) && is_open(widget)) return widget;
    return nullptr;
}

QString about_current_row(const QAbstractItemView& view) {
    const QModelIndex current = view.currentIndex();
    QStringList tips;
    for (int column = 0; current.siblingAtColumn(column).isValid(); ++column)
        tips << current.siblingAtColumn(column).data(Qt::ToolTipRole).toString();
    tips.removeDuplicates();
    return tips.join("");
}

}  // namespace

void focus_into(QWidget& part) {
    QWidget* entry = entry_of(part);
    if (entry == nullptr) return;
    if (!entry->isActiveWindow()) entry->activateWindow();  // a panel may be floating
    entry->setFocus(Qt::TabFocusReason);
}

void focus_next_of(const QList<QWidget*>& parts, int direction) {
    const auto holds_focus = [](const QWidget* part) { return part->isAncestorOf(QApplication::focusWidget()); };
    const qsizetype count = parts.size();
    const qsizetype from = std::ranges::find_if(parts, holds_focus) - parts.begin();
    for (qsizetype step = 1; step <= count; ++step) {
        QWidget& part = *parts[(from + count + (step * direction)) % count];
        if (part.isVisible() && entry_of(part) != nullptr) return focus_into(part);
    }
}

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
    QToolTip::showText(place, text.isEmpty() ? "There is nothing more to say of this." : text, focused);
}

}  // namespace spillway::gui
