#include "gui/window/gallery.hpp"

#include <QCommandLinkButton>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

Gallery::Gallery(FileCommands& files, QWidget* parent) : QDialog(parent) {
    setWindowTitle("Samples");
    setObjectName("gallery");
    setAttribute(Qt::WA_DeleteOnClose);
    setAttribute(Qt::WA_KeyboardFocusChange);  // which shows the card that Enter would open
    // The gallery goes first, since the choice may open another dialog.
    const auto closes_then = [this, &files](QAbstractButton* choice, const std::function<void()>& action) {
        connect(choice, &QAbstractButton::clicked, this, &QDialog::accept);
        connect(choice, &QAbstractButton::clicked, &files, action, Qt::QueuedConnection);
    };

    auto* grid = new QGridLayout(this);
    QLabel* welcome = plain_label();
    welcome->setText(
        "Each sample answers one question about registers and occupancy. It comes with a short lesson and with "
        "results recorded on a GPU, and you work on a copy of it.");
    grid->addWidget(welcome, 0, 0, 1, 2);
    int place = 2;
    for (const Sample& sample : installed_samples()) {
        auto* card = new QCommandLinkButton(qs(sample.title), qs(sample.question));
        card->setObjectName(qs(sample.source.stem().native()));
        card->setMinimumSize(25 * fontMetrics().height(), 5 * fontMetrics().height());
        grid->addWidget(card, place / 2, place % 2);
        ++place;
        closes_then(card, [&files, path = sample.source] { files.open({path}); });
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    closes_then(buttons->addButton("&Open a file\u2026", QDialogButtonBox::ActionRole),
                [&files] { files.ask_and_open(); });
    closes_then(buttons->addButton("&New file", QDialogButtonBox::ActionRole), [&files] { files.start_new(); });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    grid->addWidget(buttons, grid->rowCount(), 0, 1, 2);
}

}  // namespace spillway::gui
