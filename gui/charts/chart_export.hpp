#pragma once

#include <QSizeF>

#include "gui/charts/chart_data.hpp"

class QImage;

/// Exported files are always on white, whatever the window looks like.
namespace spillway::gui {

enum class PictureFormat { png, svg, pdf };

inline constexpr double usual_font_points = 9.75;

struct PictureLayout {
    QSizeF inches;
    double font_points = usual_font_points;
    bool has_title = true;  // and the verdict; a paper has those in its caption
};

[[nodiscard]] PictureLayout usual_layout(const ChartData& data);
/// Fails if the text would leave no room for the plot.
[[nodiscard]] Result<> check_layout(const ChartData& data, const PictureLayout& layout);

/// By the file name's ending.
[[nodiscard]] Result<PictureFormat> picture_format(const fs::path& path);

[[nodiscard]] Result<> export_chart(const ChartData& data, const PictureLayout& layout, const fs::path& path);

/// At about 300 dots an inch.
[[nodiscard]] QImage chart_image(const ChartData& data, const PictureLayout& layout);

enum class Shade { light, dark };

/// An `svg` element for an HTML page.
[[nodiscard]] std::string inline_svg(const ChartData& data, Shade shade);

}  // namespace spillway::gui
