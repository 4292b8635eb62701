#include "gui/window/docks.hpp"

#include <QApplication>
#include <QDataStream>
#include <QDockWidget>
#include <QIODevice>
#include <QLayout>
#include <QMainWindow>
#include <QMenu>
#include <QStackedWidget>
#include <algorithm>
#include <array>
#include <utility>

#include "gui/common/focus.hpp"
#include "gui/common/menus.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

namespace {

Dock first_of_group(Dock which) {
    return which > Dock::points ? Dock::points : which < Dock::chart ? Dock::launch : which;
}

struct Entry {
    Dock which;
    const char* text;
    const char* keys;
};

constexpr auto entries = std::to_array<Entry>({{Dock::launch, "&Launch", "Alt+3"},
                                               {Dock::lesson, "L&esson", "Alt+4"},
                                               {Dock::log, "Lo&g", "Alt+0"},
                                               {Dock::chart, "&Chart", "Alt+5"},
                                               {Dock::points, "&Points", "Alt+6"},
                                               {Dock::variants, "&Variants", ""},
                                               {Dock::findings, "&Findings", "Alt+7"},
                                               {Dock::lines, "L&ines", ""},
                                               {Dock::stalls, "S&talls", ""},
                                               {Dock::difference, "&Why", ""},
                                               {Dock::loops, "Loops", ""},
                                               {Dock::registers, "&Registers", "Alt+8"},
                                               {Dock::spills, "&Spills", ""},
                                               {Dock::occupancy, "&Occupancy", "Alt+9"}});

}  // namespace

QStackedWidget* file_pages() {
    auto* pages = new QStackedWidget;
    pages->setObjectName("file pages");
    return pages;
}

Docks::Docks(QMainWindow& window) : window_(window) {
    for (const Entry& entry : entries) {
        QDockWidget* dock = docks_[entry.which] = new QDockWidget(QString(entry.text).remove('&'), &window_);
        dock->setObjectName(dock->windowTitle());
        auto* holder = new QWidget;
        QStackedWidget* stack = file_pages();
        column(holder, {stack});
        dock->setWidget(holder);
        // A dock behind another's tab is only moved out of sight. Hiding its panel spares that its refreshes.
        QObject::connect(dock, &QDockWidget::visibilityChanged, stack, &QWidget::setVisible);
    }
}

QStackedWidget& Docks::pages(Dock which) const {
    return *docks_.at(which)->widget()->findChild<QStackedWidget*>(Qt::FindDirectChildrenOnly);
}

QList<QWidget*> Docks::panels() const {
    QList<QWidget*> all;
    for (const Entry& entry : entries) all << pages(entry.which).currentWidget();
    return all;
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
    for (const auto& [which, text, keys] : entries)
        add(menu, text, {keys}, [this, which] {
            bring_forward(which);
            pages(which).show();
            focus_into(*pages(which).currentWidget());
        })->setObjectName("Show " + docks_.at(which)->windowTitle());
    menu.addSeparator();
    add(menu, "&Hide the focused panel", {"Ctrl+Shift+W"}, [this] {
        for (const auto& [which, dock] : docks_)
            if (dock->isAncestorOf(QApplication::focusWidget())) return void(dock->close());
    });
}

void Docks::delete_all() {
    for (const auto& [which, dock] : std::exchange(docks_, {})) delete dock;
}

}  // namespace spillway::gui
