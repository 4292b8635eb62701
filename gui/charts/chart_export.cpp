#include "gui/charts/chart_export.hpp"

#include <QBuffer>
#include <QGraphicsScene>
#include <QImage>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

#include "engine/base/text.hpp"
#include "gui/charts/figure.hpp"

namespace spillway::gui {
namespace {

constexpr int dots_an_inch = 96;
constexpr int image_scale = 3;
constexpr int font_pixels = 13;

QSize size_for(const ChartData& data) {
    return data.panels.size() > 1 ? QSize(960, 420) : QSize(720, 510);
}

void draw(const ChartData& data, QPaintDevice& device, int scale = 1, Shade shade = Shade::light) {
    const QSizeF size = size_for(data);
    QGraphicsScene scene;
    scene.addItem(new Figure(data, chart_style(shade == Shade::dark, font_pixels), size, Figure::Title::shown));
    QPainter painter(&device);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
    scene.render(&painter, {QPointF(), size * scale}, {QPointF(), size});
}

QByteArray svg_of(const ChartData& data, Shade shade) {
    QBuffer drawing;
    QSvgGenerator svg(QSvgGenerator::SvgVersion::SvgTiny12);  // as SVG 1.1, Qt clips away the axes and the grid
    svg.setOutputDevice(&drawing);
    svg.setResolution(dots_an_inch);
    svg.setSize(size_for(data));
    svg.setViewBox(QRect(QPoint(), size_for(data)));
    svg.setTitle("Spillway chart");
    svg.setDescription("A sweep of a CUDA kernel");
    draw(data, svg, 1, shade);
    // Qt names its own font alone, and a viewer that lacks it would fall back to a serif one.
    const QFont font = chart_style(false, font_pixels).font;
    const QString families = "'" + QFontInfo(font).family().toHtmlEscaped() + "', Helvetica, Arial, sans-serif";
    return drawing.buffer().replace(("font-family=\"" + font.family() + "\"").toUtf8(),
                                    ("font-family=\"" + families + "\"").toUtf8());
}

void write_pdf(const ChartData& data, QIODevice& output) {
    QPdfWriter pdf(&output);
    pdf.setCreator("Spillway");
    pdf.setResolution(dots_an_inch);
    pdf.setPageSize(QPageSize(QSizeF(size_for(data)) / dots_an_inch, QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    draw(data, pdf);
}

}  // namespace

Result<PictureFormat> picture_format(const fs::path& path) {
    constexpr auto endings = make_names<PictureFormat>(
        {{PictureFormat::png, ".png"}, {PictureFormat::svg, ".svg"}, {PictureFormat::pdf, ".pdf"}});
    if (const auto format = endings.parse(lower_case(path.extension().string()))) return *format;
    return bad_input(
        fmt("Cannot tell what kind of picture {} should be. End its name in .png, .svg or .pdf.", path.string()));
}

Result<> export_chart(const ChartData& data, const fs::path& path) {
    SPILLWAY_LET(format, picture_format(path));
    if (data.is_empty())
        return bad_input(
            "There is nothing to chart: no point has a value on both axes. Choose other axes, or sweep again.");
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    switch (format) {
        case PictureFormat::png: chart_image(data).save(&buffer, "PNG"); break;
        case PictureFormat::svg: buffer.write(svg_of(data, Shade::light)); break;
        case PictureFormat::pdf: write_pdf(data, buffer); break;
    }
    return write_file(path, std::string_view(buffer.data().constData(), buffer.data().size()));
}

QImage chart_image(const ChartData& data) {
    QImage image(size_for(data) * image_scale, QImage::Format_RGB32);
    image.fill(Qt::white);
    draw(data, image, image_scale);
    const int dots_a_metre = qRound(dots_an_inch * image_scale / 0.0254);
    image.setDotsPerMeterX(dots_a_metre);
    image.setDotsPerMeterY(dots_a_metre);
    return image;
}

std::string inline_svg(const ChartData& data, Shade shade) {
    const QSize size = size_for(data);
    // Qt writes a group for each change of the painter's state, and most have nothing in them.
    const QString svg = QString::fromUtf8(svg_of(data, shade)).remove(QRegularExpression(R"(<g [^>]*>\s*</g>\s*)"));
    return fmt(R"(<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}">{2})", size.width(), size.height(),
               after(svg.toStdString(), "</desc>"));
}

}  // namespace spillway::gui
