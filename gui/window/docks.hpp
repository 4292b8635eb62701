#pragma once

#include <QList>
#include <map>

class QDockWidget;
class QMainWindow;
class QMenu;
class QStackedWidget;
class QWidget;

namespace spillway::gui {

enum class Dock {
    launch,
    lesson,
    log,
    chart,
    points,
    variants,
    findings,
    lines,
    stalls,
    difference,
    loops,
    registers,
    spills,
    occupancy
};

/// A place in the window with a page for each open file.
[[nodiscard]] QStackedWidget* file_pages();

/// The window's panels and their usual places.
class Docks {
public:
    explicit Docks(QMainWindow& window);

    [[nodiscard]] QStackedWidget& pages(Dock which) const;
    /// The current file's.
    [[nodiscard]] QList<QWidget*> panels() const;
    void bring_forward(Dock which) const;
    void reset_layout() const;
    /// Puts the panels that a saved layout does not know behind their usual neighbours.
    void place_new(const QByteArray& state) const;
    /// Entries that show each panel and give it the focus.
    void add_to(QMenu& menu) const;
    void delete_all();

private:
    QMainWindow& window_;
    std::map<Dock, QDockWidget*> docks_;
};

}  // namespace spillway::gui
