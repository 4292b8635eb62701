#pragma once

#include <QPointF>
#include <QSizeF>

#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

/// In pixels. Marks merge only within a column: those side by side form a curve even where they overlap.
inline constexpr QSizeF merge_reach(0.5, 7);

struct PlacedMark {
    const Mark* mark = nullptr;
    QPointF position;
};

/// Marks that coincide at the present scale. The first stands for them all, at its own position.
struct MarkGroup {
    QPointF position;
    std::vector<const Mark*> marks;

    [[nodiscard]] const Mark& first() const { return *marks.front(); }
    /// The first, and those that it must not hide: one of each series, a wrong output, and the source as written.
    [[nodiscard]] std::vector<const Mark*> visible_marks() const;
    /// The labels of its first few marks: "96, 104".
    [[nodiscard]] std::string label() const;
    /// Null if none of its marks is that point's.
    [[nodiscard]] const Mark* mark_of(std::optional<std::size_t> point) const;
    /// What a click picks: the point after the selected one, or the first. None if no mark stands for a point.
    [[nodiscard]] std::optional<std::size_t> point_after(std::optional<std::size_t> selected) const;
    /// A line for each mark, then the details of the selected one or of the first.
    [[nodiscard]] std::string describe(std::optional<std::size_t> selected) const;
};

/// Puts each mark in one group, closer than `reach` to that group's first mark; an empty reach merges none. The fastest
/// mark comes first, then the source as written, then the others from the top down. The groups have the same order.
[[nodiscard]] std::vector<MarkGroup> group_marks(std::vector<PlacedMark> marks, QSizeF reach);

}  // namespace spillway::gui
