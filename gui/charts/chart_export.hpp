#pragma once

#include "gui/charts/chart_data.hpp"

class QImage;

/// Exported files are always on white and always one size, whatever the window looks like.
namespace spillway::gui {

enum class PictureFormat { png, svg, pdf };

/// By the file name's ending.
[[nodiscard]] Result<PictureFormat> picture_format(const fs::path& path);

[[nodiscard]] Result<> export_chart(const ChartData& data, const fs::path& path);

/// At about 300 dots an inch.
[[nodiscard]] QImage chart_image(const ChartData& data);

enum class Shade { light, dark };

/// An `svg` element for an HTML page.
[[nodiscard]] std::string inline_svg(const ChartData& data, Shade shade);

}  // namespace spillway::gui
