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

QSize pixels_of(const PictureLayout& layout) {
    return (layout.inches * dots_an_inch).toSize();
}

/// The figure is laid out for one size of font and then scaled, so that marks and gaps keep in step with the text.
void draw(const ChartData& data, const PictureLayout& layout, QPaintDevice& device, int scale = 1,
          Shade shade = Shade::light) {
    const QSizeF pixels = pixels_of(layout);
    const QSizeF size = pixels * (usual_font_points / layout.font_points);
    QGraphicsScene scene;
    scene.addItem(new Figure(data, chart_style(shade == Shade::dark, font_pixels), size,
                             layout.has_title ? Figure::Title::shown : Figure::Title::hidden));
    QPainter painter(&device);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
    scene.render(&painter, {QPointF(), pixels * scale}, {QPointF(), size});
}

QByteArray svg_of(const ChartData& data, const PictureLayout& layout, Shade shade) {
    QBuffer drawing;
    QSvgGenerator svg(QSvgGenerator::SvgVersion::SvgTiny12);  // as SVG 1.1, Qt clips away the axes and the grid
    svg.setOutputDevice(&drawing);
    svg.setResolution(dots_an_inch);
    svg.setSize(pixels_of(layout));
    svg.setViewBox(QRect(QPoint(), pixels_of(layout)));
    svg.setTitle("Spillway chart");
    svg.setDescription("A sweep of a CUDA kernel");
    draw(data, layout, svg, 1, shade);
    // Qt names its own font alone, and a viewer that lacks it would fall back to a serif one.
    const QFont font = chart_style(false, font_pixels).font;
    const QString families = "'" + QFontInfo(font).family().toHtmlEscaped() + "', Helvetica, Arial, sans-serif";
    return drawing.buffer().replace(("font-family=\"" + font.family() + "\"").toUtf8(),
                                    ("font-family=\"" + families + "\"").toUtf8());
}

void write_pdf(const ChartData& data, const PictureLayout& layout, QIODevice& output) {
    QPdfWriter pdf(&output);
    pdf.setCreator("Spillway");
    pdf.setResolution(dots_an_inch);
    pdf.setPageSize(QPageSize(QSizeF(pixels_of(layout)) / dots_an_inch, QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    draw(data, layout, pdf);
}

}  // namespace

PictureLayout usual_layout(const ChartData& data) {
    return {data.panels.size() > 1 ? QSizeF(10, 4.5) : QSizeF(7.5, 5.25)};
}

Result<> check_layout(const ChartData& data, const PictureLayout& layout) {
    const QSizeF least = QSizeF(data.panels.size() > 1 ? 7 : 3.6, layout.has_title ? 3.4 : 2.6) *
                         (layout.font_points / usual_font_points);
    if (layout.inches.width() >= least.width() && layout.inches.height() >= least.height()) return {};
    return bad_input(
        fmt("With a font of {} points, this chart needs at least {:.1f} by {:.1f} inches. Choose a larger size or a "
            "smaller font.",
            layout.font_points, std::ceil(least.width() * 10) / 10, std::ceil(least.height() * 10) / 10));
}

Result<PictureFormat> picture_format(const fs::path& path) {
    constexpr auto endings = make_names<PictureFormat>(
        {{PictureFormat::png, ".png"}, {PictureFormat::svg, ".svg"}, {PictureFormat::pdf, ".pdf"}});
    if (const auto format = endings.parse(lower_case(path.extension().string()))) return *format;
    return bad_input(
        fmt("Cannot tell what kind of picture {} should be. End its name in .png, .svg or .pdf.", path.string()));
}

Result<> export_chart(const ChartData& data, const PictureLayout& layout, const fs::path& path) {
    SPILLWAY_LET(format, picture_format(path));
    if (data.is_empty())
        return bad_input(
            "There is nothing to chart: no point has a value on both axes. Choose other axes, or sweep again.");
    SPILLWAY_TRY(check_layout(data, layout));
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    switch (format) {
        case PictureFormat::png: chart_image(data, layout).save(&buffer, "PNG"); break;
        case PictureFormat::svg: buffer.write(svg_of(data, layout, Shade::light)); break;
        case PictureFormat::pdf: write_pdf(data, layout, buffer); break;
    }
    return write_file(path, std::string_view(buffer.data().constData(), buffer.data().size()));
}

QImage chart_image(const ChartData& data, const PictureLayout& layout) {
    QImage image(pixels_of(layout) * image_scale, QImage::Format_RGB32);
    image.fill(Qt::white);
    draw(data, layout, image, image_scale);
    const int dots_a_metre = qRound(dots_an_inch * image_scale / 0.0254);
    image.setDotsPerMeterX(dots_a_metre);
    image.setDotsPerMeterY(dots_a_metre);
    return image;
}

std::string inline_svg(const ChartData& data, Shade shade) {
    const PictureLayout layout = usual_layout(data);
    const QSize size = pixels_of(layout);
    // Qt writes a group for each change of the painter's state, and most have nothing in them.
    const QString svg =
        QString::fromUtf8(svg_of(data, layout, shade)).remove(QRegularExpression(R"(<g [^>]*>\s*</g>\s*)"));
    return fmt(R"(<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}">{2})", size.width(), size.height(),
               after(svg.toStdString(), "</desc>"));
}

}  // namespace spillway::gui
