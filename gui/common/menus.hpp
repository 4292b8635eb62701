#pragma once

#include <QActionGroup>
#include <QMenu>
#include <functional>
#include <vector>

namespace spillway::gui {

/// The action's object name is its text, without the mnemonic's mark and the dots.
inline QAction* add(QMenu& menu, const QString& text, const QKeySequence& keys, const std::function<void()>& run) {
    QAction* action = menu.addAction(text, keys);
    // Not with the menu as its context, which would be disconnected if the action were moved within it.
    QObject::connect(action, &QAction::triggered, action, run);
    action->setObjectName(QString(text).remove('&').remove(u'\u2026'));
    return action;
}

/// Adds an entry that is ticked if `get` says so when the menu opens.
inline void add_switch(QMenu& menu, const QString& text, const std::function<bool()>& get,
                       const std::function<void(bool)>& set) {
    QAction* action = add(menu, text, {}, [get, set] { set(!get()); });
    action->setCheckable(true);
    QObject::connect(&menu, &QMenu::aboutToShow, action, [action, get] { action->setChecked(get()); });
}

/// Adds entries of which one is ticked: the one that `get` gives when the menu opens.
template <class T>
void add_choices(QMenu& menu, const std::vector<std::pair<T, QString>>& choices, const std::function<T()>& get,
                 const std::function<void(const T&)>& set) {
    auto* group = new QActionGroup(&menu);
    for (const auto& [value, text] : choices) {
        QAction* action = group->addAction(add(menu, text, {}, [set, value] { set(value); }));
        action->setCheckable(true);
        QObject::connect(&menu, &QMenu::aboutToShow, action,
                         [action, get, value] { action->setChecked(get() == value); });
    }
}

}  // namespace spillway::gui
