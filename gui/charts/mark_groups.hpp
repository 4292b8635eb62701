#pragma once

#include <QPointF>

#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

/// In pixels. Marks that are closer could not be told apart.
inline constexpr double merge_distance = 4;

struct PlacedMark {
    const Mark* mark = nullptr;
    QPointF position;
};

/// Marks that coincide at the present scale. The first stands for them all, at its own position.
struct MarkGroup {
    QPointF position;
    std::vector<const Mark*> marks;

    [[nodiscard]] const Mark& first() const { return *marks.front(); }
    /// The labels of its first few marks: "96, 104".
    [[nodiscard]] std::string label() const;
    /// Null if none of its marks is that point's.
    [[nodiscard]] const Mark* mark_of(std::optional<std::size_t> point) const;
    /// What a click picks: the point after the selected one, or the first. None if no mark stands for a point.
    [[nodiscard]] std::optional<std::size_t> point_after(std::optional<std::size_t> selected) const;
    /// A line for each mark, then the details of the selected one or of the first.
    [[nodiscard]] std::string describe(std::optional<std::size_t> selected) const;
};

/// Puts each mark in one group, less than `distance` from that group's first mark; 0 merges none. The fastest mark
/// comes first, then the source as written, and the others from the top down. So do the groups.
[[nodiscard]] std::vector<MarkGroup> group_marks(std::vector<PlacedMark> marks, double distance);

}  // namespace spillway::gui
