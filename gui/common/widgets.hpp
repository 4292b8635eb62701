#pragma once

#include <QAbstractButton>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QObject>
#include <QPainter>
#include <functional>
#include <vector>

#include "gui/common/icons.hpp"

/// Makers of the small widgets that several panels use. Each widget belongs to the layout that it is put in.
namespace spillway::gui {

[[nodiscard]] QAbstractButton* button(const QString& text, const QObject* receiver,
                                      const std::function<void()>& clicked);
[[nodiscard]] QAbstractButton* with_icon(QAbstractButton* button, Icon which);
[[nodiscard]] QAbstractButton* menu_button(const QString& text, QMenu* menu);
[[nodiscard]] QLineEdit* line_edit(const QString& name, const QString& placeholder);
/// One that the wheel does not change, since it may be scrolled past.
[[nodiscard]] QComboBox* combo_box(const QString& name, const QString& about);
/// Wraps, and never reads its text as HTML.
[[nodiscard]] QLabel* plain_label(const QString& name = {});

/// Sets the text, and hides the label while there is none.
void show_text(QLabel& label, const QString& text, const QColor& colour);

/// With no margins.
QVBoxLayout* column(QWidget* owner, std::initializer_list<QWidget*> widgets);
/// A null entry is a gap that stretches.
[[nodiscard]] QWidget* row(std::initializer_list<QWidget*> widgets);

/// One part after the other from the left, each a share of the box's width.
void paint_bar(QPainter& painter, const QRectF& box, const std::vector<double>& parts);

/// Has the box that is being typed in hand over its text. Shortcuts and tool buttons do not take the focus from it.
void finish_typing();

/// Calls `changed` whenever the widget's palette does.
void on_palette_change(QWidget& widget, std::function<void()> changed);

void on_visibility_change(QWidget& widget, std::function<void(bool is_visible)> changed);

/// Refreshes a panel after some signals and a change of palette, once for a burst of them, and only while it is seen.
class Refresher : public QObject {
public:
    Refresher(QWidget& panel, std::function<void()> refresh);

    template <class Sender, class Signal>
    Refresher& after(const Sender* sender, Signal signal) {
        connect(sender, signal, this, &Refresher::invalidate);
        return *this;
    }

private:
    void invalidate();
    void refresh_if_seen();

    QWidget& panel_;
    std::function<void()> refresh_;
    bool is_stale_ = true;
};

/// The refresher belongs to the panel.
Refresher& keep_fresh(QWidget& panel, std::function<void()> refresh);

}  // namespace spillway::gui
