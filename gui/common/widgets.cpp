#include "gui/common/widgets.hpp"

#include <QApplication>
#include <QToolButton>
#include <QWheelEvent>
#include <utility>

#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {
namespace {

class QuietComboBox : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

class EventWatcher : public QObject {
public:
    EventWatcher(QWidget& widget, std::function<void(QEvent::Type)> happened)
        : QObject(&widget), happened_(std::move(happened)) {
        widget.installEventFilter(this);
    }

    bool eventFilter(QObject*, QEvent* event) override {
        happened_(event->type());
        return false;
    }

private:
    std::function<void(QEvent::Type)> happened_;
};

}  // namespace

QAbstractButton* button(const QString& text, const QObject* receiver, const std::function<void()>& clicked) {
    auto* made = new QToolButton;
    made->setText(text);
    made->setObjectName(text);
    made->setSizePolicy(QSizePolicy::Minimum, QSizePolicy::Fixed);
    QObject::connect(made, &QToolButton::clicked, receiver, clicked);
    return made;
}

QAbstractButton* with_icon(QAbstractButton* button, Icon which) {
    button->setIcon(icon(which));
    if (auto* tool = qobject_cast<QToolButton*>(button)) tool->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    return button;
}

QAbstractButton* menu_button(const QString& text, QMenu* menu) {
    auto* made = new QToolButton;
    made->setText(text);
    made->setMenu(menu);
    made->setPopupMode(QToolButton::InstantPopup);
    return made;
}

QLineEdit* line_edit(const QString& name, const QString& placeholder) {
    auto* made = new QLineEdit;
    made->setObjectName(name);
    made->setAccessibleName(name);
    made->setPlaceholderText(placeholder);
    return made;
}

QComboBox* combo_box(const QString& name, const QString& about) {
    auto* made = new QuietComboBox;
    made->setObjectName(name);
    made->setAccessibleName(name);
    made->setToolTip(about);
    made->setFocusPolicy(Qt::StrongFocus);
    made->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    return made;
}

QLabel* plain_label(const QString& name) {
    auto* made = new QLabel;
    made->setObjectName(name);
    made->setTextFormat(Qt::PlainText);
    made->setWordWrap(true);
    made->setTextInteractionFlags(Qt::TextSelectableByMouse);
    made->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    made->setContentsMargins(space::medium, space::tight, space::medium, space::tight);
    return made;
}

void show_text(QLabel& label, const QString& text, const QColor& colour) {
    QPalette palette;
    palette.setColor(QPalette::WindowText, colour);
    palette.setColor(QPalette::Text, colour);
    label.setPalette(palette);
    label.setText(shortened(text));
    label.setVisible(!text.isEmpty());
}

QVBoxLayout* column(QWidget* owner, std::initializer_list<QWidget*> widgets) {
    auto* layout = new QVBoxLayout(owner);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (QWidget* widget : widgets) layout->addWidget(widget);
    return layout;
}

QWidget* row(std::initializer_list<QWidget*> widgets) {
    auto* owner = new QWidget;
    auto* layout = new QHBoxLayout(owner);
    layout->setContentsMargins(space::small, space::tight, space::small, space::tight);
    layout->setSpacing(space::small);
    for (QWidget* widget : widgets) widget == nullptr ? layout->addStretch() : layout->addWidget(widget);
    return owner;
}

void paint_bar(QPainter& painter, const QRectF& box, const std::vector<double>& parts) {
    double left = box.left();
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const double width = box.width() * parts[i];
        painter.fillRect(QRectF(left, box.top(), width, box.height()), with_alpha(colours().bar_part(i), 150));
        left += width;
    }
}

void finish_typing() {
    if (auto* edit = qobject_cast<QLineEdit*>(QApplication::focusWidget())) emit edit->editingFinished();
}

void on_palette_change(QWidget& widget, std::function<void()> changed) {
    new EventWatcher(widget, [changed = std::move(changed)](QEvent::Type type) {
        if (type == QEvent::PaletteChange) changed();
    });
}

void on_visibility_change(QWidget& widget, std::function<void(bool)> changed) {
    new EventWatcher(widget, [changed = std::move(changed)](QEvent::Type type) {
        if (type == QEvent::Show || type == QEvent::Hide) changed(type == QEvent::Show);
    });
}

Refresher::Refresher(QWidget& panel, std::function<void()> refresh)
    : QObject(&panel), panel_(panel), refresh_(std::move(refresh)) {
    on_palette_change(panel, [this] { invalidate(); });
    on_visibility_change(panel, [this](bool) { refresh_if_seen(); });
}

void Refresher::invalidate() {
    is_stale_ = true;
    QMetaObject::invokeMethod(this, &Refresher::refresh_if_seen, Qt::QueuedConnection);
}

void Refresher::refresh_if_seen() {
    if (panel_.isVisible() && std::exchange(is_stale_, false)) refresh_();
}

Refresher& keep_fresh(QWidget& panel, std::function<void()> refresh) {
    return *new Refresher(panel, std::move(refresh));
}

}  // namespace spillway::gui
