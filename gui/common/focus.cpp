#include "gui/common/focus.hpp"

#include <QAbstractScrollArea>
#include <QApplication>
#include <algorithm>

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

}  // namespace spillway::gui
