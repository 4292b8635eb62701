#pragma once

#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

namespace spillway::gui {

/// Panels behind tabs, in the lower part of a splitter. They can be folded down to the tabs alone.
class PanelTabs : public QWidget {
    Q_OBJECT

public:
    explicit PanelTabs(const QString& name);

    void add(const QString& title, QWidget* panel);
    /// Unfolds them too.
    void bring_forward(QWidget* panel);
    [[nodiscard]] QWidget* current() const { return pages_->currentWidget(); }
    [[nodiscard]] bool is_folded() const { return pages_->isHidden(); }
    void set_folded(bool is_folded);

signals:
    void unfolded();

private:
    QTabBar* tabs_;
    QToolButton* fold_;
    QStackedWidget* pages_;
};

}  // namespace spillway::gui
