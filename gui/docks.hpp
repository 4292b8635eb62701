#pragma once

#include <QObject>
#include <map>

class QDockWidget;
class QMainWindow;
class QMenu;
class QWidget;

namespace spillway::gui {

enum class Dock { launch, lesson, log, chart, points, variants, findings, lines, registers, spills, occupancy };

/// The window's panels and their usual places.
class Docks {
public:
    explicit Docks(QMainWindow& window) : window_(window) {}

    void add(Dock which, const QString& name, QWidget* panel);
    void bring_forward(Dock which) const;
    void reset_layout() const;
    /// Puts the panels that a saved layout does not know behind their usual neighbours.
    void place_new(const QByteArray& state) const;
    void add_to(QMenu& menu) const;
    void delete_all();

private:
    QMainWindow& window_;
    std::map<Dock, QDockWidget*> docks_;
};

}  // namespace spillway::gui
