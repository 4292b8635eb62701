#include "gui/window/centre.hpp"

#include <QSplitter>
#include <QStackedWidget>
#include <algorithm>

#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/window/docks.hpp"
#include "gui/window/file_tabs.hpp"

namespace spillway::gui {

Centre::Centre(OpenFiles& files, FileCommands& commands)
    : sources_(file_pages()),
      listings_(file_pages()),
      counts_(file_pages()),
      splitter_(new QSplitter),
      message_(plain_label("notice")),
      notice_(row({message_, button("Dismiss", this, [this] { dismiss_notice(); })})) {
    static_cast<QBoxLayout*>(notice_->layout())->setStretch(0, 1);
    notice_->hide();
    connect(&commands, &FileCommands::failed, this, [this](const QString& message) {
        show_text(*message_, message, colours().error);
        notice_->show();
    });
    connect(&commands, &FileCommands::done, this, &Centre::dismiss_notice);
    on_palette_change(*this, [this] { show_text(*message_, message_->text(), colours().error); });

    auto* left = new QWidget;
    column(left, {new FileTabs(files, commands), sources_})->setStretchFactor(sources_, 1);
    splitter_->setChildrenCollapsible(false);
    splitter_->addWidget(left);
    splitter_->addWidget(listings_);
    connect(splitter_, &QSplitter::splitterMoved, this, [this] { usual_widths_.clear(); });
    column(this, {notice_, splitter_, counts_})->setStretchFactor(splitter_, 1);
}

void Centre::dismiss_notice() {
    notice_->hide();
}

void Centre::reset_widths() {
    usual_widths_.clear();
    splitter_->setSizes({window()->width() * 55 / 100, window()->width() * 45 / 100});
}

void Centre::lend_width(int character) {
    constexpr int for_two_listings = 90;
    constexpr int for_the_editor = 62;  // with its gutter
    const int wanted = std::min(for_two_listings * character, splitter_->width() - (for_the_editor * character));
    if (listings_->width() >= wanted || !usual_widths_.isEmpty()) return;
    usual_widths_ = splitter_->sizes();
    splitter_->setSizes({splitter_->width() - wanted, wanted});
}

void Centre::return_width() {
    if (!usual_widths_.isEmpty()) splitter_->setSizes(std::exchange(usual_widths_, {}));
}

void Centre::widen_editor(int pixels) {
    usual_widths_.clear();
    const QList<int> widths = splitter_->sizes();
    splitter_->setSizes({std::max(1, widths.front() + pixels), std::max(1, widths.back() - pixels)});
}

QByteArray Centre::save_widths() {
    return_width();
    return splitter_->saveState();
}

void Centre::restore_widths(const QByteArray& state) {
    splitter_->restoreState(state);
}

}  // namespace spillway::gui
