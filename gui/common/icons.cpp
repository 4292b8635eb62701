#include "gui/common/icons.hpp"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

#include "engine/base/names.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {
namespace {

constexpr auto icon_files = make_names<Icon>(
    {{Icon::apply, "apply"},     {Icon::arguments, "arguments"}, {Icon::back, "back"},   {Icon::capture, "capture"},
     {Icon::code, "code"},       {Icon::collapse, "collapse"},   {Icon::copy, "copy"},   {Icon::error, "error"},
     {Icon::expand, "expand"},   {Icon::export_file, "export"},  {Icon::home, "home"},   {Icon::measure, "measure"},
     {Icon::note, "note"},       {Icon::open, "open"},           {Icon::paste, "paste"}, {Icon::pin, "pin"},
     {Icon::profile, "profile"}, {Icon::project, "project"},     {Icon::run, "run"},     {Icon::search, "search"},
     {Icon::sidebar, "sidebar"}, {Icon::stop, "stop"},           {Icon::tune, "tune"},   {Icon::view, "view"},
     {Icon::warning, "warning"}});

QColor colour_of(Icon which) {
    return which == Icon::error ? colours().error : which == Icon::warning ? colours().warning : colours().text;
}

class TintedIcon : public QIconEngine {
public:
    explicit TintedIcon(Icon which) : which_(which) {}

    [[nodiscard]] QIconEngine* clone() const override { return new TintedIcon(which_); }

    void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State) override {
        QFile file(":/icons/" + qs(icon_files[which_]) + ".svg");
        if (!file.open(QIODevice::ReadOnly)) return;
        painter->save();
        painter->setOpacity(mode == QIcon::Disabled ? 0.4 : 1);
        QSvgRenderer(file.readAll().replace("currentColor", colour_of(which_).name().toUtf8())).render(painter, box);
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

private:
    Icon which_;
};

}  // namespace

QIcon icon(Icon which) {
    return QIcon(new TintedIcon(which));
}

}  // namespace spillway::gui
