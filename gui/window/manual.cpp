#include "gui/window/manual.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QDialog>
#include <QTextBrowser>

#include "engine/system/files.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

QUrl address_of(const fs::path& page) {
    return QUrl::fromLocalFile(qs((program_folder().parent_path() / page).native()));
}

class Pages : public QTextBrowser {
protected:
    /// Markdown gives a picture no width, and its own would be too much.
    QVariant loadResource(int type, const QUrl& name) override {
        QVariant found = QTextBrowser::loadResource(type, name);
        if (type != QTextDocument::ImageResource) return found;
        const QImage picture = QImage::fromData(found.toByteArray());
        const int room = viewport()->width() - 40;
        return picture.width() > room ? picture.scaledToWidth(room, Qt::SmoothTransformation) : picture;
    }
};

}  // namespace

void show_manual(QWidget& parent, const char* page) {
    auto* dialog = new QDialog(&parent);
    dialog->setWindowTitle("Spillway's manual");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->resize(QSize(1000, 900).boundedTo(parent.size()));
    auto* pages = new Pages;
    pages->setObjectName("manual");
    pages->setAccessibleName("The manual");
    pages->setOpenExternalLinks(true);
    pages->document()->setDocumentMargin(12);
    QAbstractButton* back = button("&Back", pages, [pages] { pages->backward(); });
    back->setEnabled(false);
    QObject::connect(pages, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
    column(dialog,
           {row({back, button("&Contents", pages, [pages] { pages->setSource(address_of("README.md")); }), nullptr}),
            pages})
        ->setStretchFactor(pages, 1);
    dialog->show();
    pages->setSource(address_of(page));
    pages->setFocus();
}

}  // namespace spillway::gui
