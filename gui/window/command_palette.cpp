#include "gui/window/command_palette.hpp"

#include <QApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QRegularExpression>
#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway::gui {
namespace {

QString without_marks(const QString& entry) {
    return entry.section('\t', 0, 0).replace(QRegularExpression("&(.)"), "\\1").remove(u'\u2026');
}

}  // namespace

CommandPalette::CommandPalette(const QMenuBar& menus, QWidget* parent)
    : QDialog(parent), search_(line_edit("command", "Type a few letters of a command")), list_(new QTreeWidget) {
    setObjectName("command palette");
    setWindowTitle("Commands");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(38 * fontMetrics().height(), 24 * fontMetrics().height());
    search_->addAction(icon(Icon::search), QLineEdit::LeadingPosition);
    list_->setObjectName("commands");
    list_->setAccessibleName("Commands");
    list_->setColumnCount(2);
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setFocusPolicy(Qt::NoFocus);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    QVBoxLayout* layout = column(this, {search_, list_});
    layout->setContentsMargins(space::medium, space::medium, space::medium, space::medium);
    layout->setSpacing(space::small);
    for (const QAction* title : menus.actions()) collect(*title->menu(), without_marks(title->text()));
    connect(search_, &QLineEdit::textChanged, this, &CommandPalette::filter);
    connect(list_, &QTreeWidget::itemClicked, this, &CommandPalette::run_current);
    filter();
}

void CommandPalette::collect(QMenu& menu, const QString& path) {
    emit menu.aboutToShow();  // some menus are filled only then
    for (QAction* action : menu.actions()) {
        if (action->isSeparator() || !action->isVisible() || !action->isEnabled()) continue;
        const QString own = path + ": " + without_marks(action->text());
        if (action->menu() != nullptr)
            collect(*action->menu(), own);
        else
            commands_.push_back(
                {own + (action->isChecked() ? " \u2713" : ""),
                 action->shortcut().toString(QKeySequence::NativeText) + action->text().section('\t', 1), action});
    }
}

/// Those whose own name starts with the typed text come first.
void CommandPalette::filter() {
    const QString typed = search_->text().simplified();
    const QStringList words = typed.split(' ');
    list_->clear();
    int leading = 0;
    for (std::size_t index = 0; index < commands_.size(); ++index) {
        const Command& command = commands_[index];
        if (!std::ranges::all_of(words,
                                 [&](const QString& word) { return command.path.contains(word, Qt::CaseInsensitive); }))
            continue;
        auto* item = new QTreeWidgetItem({command.path, command.keys});
        item->setData(0, Qt::UserRole, QVariant::fromValue(index));
        const bool leads = command.path.section(": ", -1).startsWith(typed, Qt::CaseInsensitive);
        list_->insertTopLevelItem(leads ? leading++ : list_->topLevelItemCount(), item);
    }
    list_->setCurrentItem(list_->topLevelItem(0));
}

void CommandPalette::run_current() {
    if (list_->currentItem() == nullptr) return;
    QAction* action = commands_.at(list_->currentItem()->data(0, Qt::UserRole).value<std::size_t>()).action;
    accept();
    parentWidget()->activateWindow();
    if (action != nullptr) QMetaObject::invokeMethod(action, &QAction::trigger, Qt::QueuedConnection);
}

void CommandPalette::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
        case Qt::Key_Return:
        case Qt::Key_Enter: return run_current();
        case Qt::Key_Up:
        case Qt::Key_Down:
        case Qt::Key_PageUp:
        case Qt::Key_PageDown: {
            const int step = event->key() == Qt::Key_Up       ? -1
                             : event->key() == Qt::Key_Down   ? 1
                             : event->key() == Qt::Key_PageUp ? -10
                                                              : 10;
            const int row = std::min(std::max(list_->currentIndex().row() + step, 0), list_->topLevelItemCount() - 1);
            return list_->setCurrentItem(list_->topLevelItem(row));
        }
        default: QDialog::keyPressEvent(event);
    }
}

}  // namespace spillway::gui
