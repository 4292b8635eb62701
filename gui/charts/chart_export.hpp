#pragma once

#include "gui/charts/chart_data.hpp"

class QImage;

/// Exports are always on white and always one size, whatever the window looks like.
namespace spillway::gui {

enum class PictureFormat { png, svg, pdf };

/// By the file name's ending.
[[nodiscard]] Result<PictureFormat> picture_format(const fs::path& path);

[[nodiscard]] Result<> export_chart(const ChartData& data, const fs::path& path);

/// At about 300 dots an inch.
[[nodiscard]] QImage chart_image(const ChartData& data);

}  // namespace spillway::gui
