#include "gui/widgets.hpp"

#include <QApplication>
#include <QToolButton>
#include <QWheelEvent>

#include "gui/qt_text.hpp"

namespace spillway::gui {
namespace {

class QuietComboBox : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

class PaletteWatcher : public QObject {
public:
    PaletteWatcher(QWidget& widget, std::function<void()> changed) : QObject(&widget), changed_(std::move(changed)) {
        widget.installEventFilter(this);
    }
    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() == QEvent::PaletteChange) changed_();
        return false;
    }

private:
    std::function<void()> changed_;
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
    made->setContentsMargins(6, 2, 6, 2);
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
    layout->setContentsMargins(4, 2, 4, 2);
    layout->setSpacing(4);
    for (QWidget* widget : widgets) widget == nullptr ? layout->addStretch() : layout->addWidget(widget);
    return owner;
}

void finish_typing() {
    if (auto* edit = qobject_cast<QLineEdit*>(QApplication::focusWidget())) emit edit->editingFinished();
}

void on_palette_change(QWidget& widget, std::function<void()> changed) {
    new PaletteWatcher(widget, std::move(changed));
}

}  // namespace spillway::gui
