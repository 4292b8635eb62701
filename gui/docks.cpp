#include "gui/docks.hpp"

#include <QDataStream>
#include <QDockWidget>
#include <QIODevice>
#include <QLayout>
#include <QMainWindow>
#include <QMenu>
#include <algorithm>
#include <utility>

#include "gui/menus.hpp"
#include "gui/widgets.hpp"

namespace spillway::gui {

namespace {

Dock first_of_group(Dock which) {
    return which > Dock::points ? Dock::points : which < Dock::chart ? Dock::launch : which;
}

}  // namespace

void Docks::add(Dock which, const QString& name, QWidget* panel) {
    QDockWidget* dock = docks_[which] = new QDockWidget(name, &window_);
    dock->setObjectName(name);
    auto* holder = new QWidget;
    column(holder, {panel});
    dock->setWidget(holder);
    // A dock behind another's tab is only moved out of sight. Hiding its panel spares that its refreshes.
    QObject::connect(dock, &QDockWidget::visibilityChanged, panel, &QWidget::setVisible);
}

void Docks::bring_forward(Dock which) const {
    docks_.at(which)->show();
    docks_.at(which)->raise();
}

void Docks::reset_layout() const {
    window_.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    for (const auto& [which, dock] : docks_) {
        dock->setFloating(false);
        window_.addDockWidget(which < Dock::chart ? Qt::LeftDockWidgetArea : Qt::BottomDockWidgetArea, dock);
        dock->show();
        if (first_of_group(which) != which) window_.tabifyDockWidget(docks_.at(first_of_group(which)), dock);
    }
    bring_forward(Dock::launch);
    bring_forward(Dock::points);
    window_.layout()->activate();
    const int width = window_.width();
    window_.resizeDocks({docks_.at(Dock::launch)}, {std::min(width * 22 / 100, 22 * window_.fontMetrics().height())},
                        Qt::Horizontal);
    window_.resizeDocks({docks_.at(Dock::chart), docks_.at(Dock::points)}, {width * 39 / 100, width * 38 / 100},
                        Qt::Horizontal);
    window_.resizeDocks({docks_.at(Dock::chart)}, {window_.height() * 48 / 100}, Qt::Vertical);
}

void Docks::place_new(const QByteArray& state) const {
    for (const auto& [which, dock] : docks_) {
        QByteArray name;  // as Qt writes it into the state
        QDataStream stream(&name, QIODevice::WriteOnly);
        stream << dock->objectName();
        if (state.isEmpty() || state.contains(name) || first_of_group(which) == which) continue;
        window_.tabifyDockWidget(docks_.at(first_of_group(which)), dock);
        docks_.at(first_of_group(which))->raise();
    }
}

void Docks::add_to(QMenu& menu) const {
    for (const auto& [which, dock] : docks_)
        gui::add(menu, dock->windowTitle(), {}, [this, which] {
            bring_forward(which);
        })->setObjectName("Show " + dock->windowTitle());
}

void Docks::delete_all() {
    for (const auto& [which, dock] : std::exchange(docks_, {})) delete dock;
}

}  // namespace spillway::gui
