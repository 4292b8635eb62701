#include "gui/window/panel_tabs.hpp"

#include "gui/common/widgets.hpp"

namespace spillway::gui {

PanelTabs::PanelTabs(const QString& name) : tabs_(new QTabBar), fold_(new QToolButton), pages_(new QStackedWidget) {
    tabs_->setAccessibleName(name);
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    fold_->setAutoRaise(true);
    pages_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

    QWidget* head = row({tabs_, nullptr, fold_});
    head->layout()->setContentsMargins({});
    column(this, {head, pages_})->setStretchFactor(pages_, 1);
    connect(tabs_, &QTabBar::currentChanged, this, [this](int index) {
        pages_->setCurrentIndex(index);
        pages_->setMinimumHeight(std::max(5 * fontMetrics().height(), current()->minimumSizeHint().height()));
    });
    connect(tabs_, &QTabBar::tabBarClicked, this, [this](int index) {
        if (index >= 0) set_folded(false);
    });
    connect(fold_, &QToolButton::clicked, this, [this] { set_folded(!is_folded()); });
    set_folded(false);
}

void PanelTabs::add(const QString& title, QWidget* panel) {
    pages_->addWidget(panel);
    tabs_->addTab(title);
}

void PanelTabs::bring_forward(QWidget* panel) {
    tabs_->setCurrentIndex(pages_->indexOf(panel));
    set_folded(false);
}

void PanelTabs::set_folded(bool is_folded) {
    const bool was_folded = this->is_folded();
    pages_->setVisible(!is_folded);
    setMaximumHeight(is_folded ? std::max(tabs_->sizeHint().height(), fold_->sizeHint().height()) : QWIDGETSIZE_MAX);
    fold_->setIcon(icon(is_folded ? Icon::expand : Icon::collapse));
    fold_->setToolTip(is_folded ? "Unfold the panel" : "Fold the panel away");
    fold_->setAccessibleName(fold_->toolTip());
    if (was_folded && !is_folded) emit unfolded();
}

}  // namespace spillway::gui
