#pragma once

#include <QLineF>
#include <QRectF>
#include <optional>
#include <vector>

namespace spillway::gui {

struct LabelRequest {
    QPointF anchor;
    QSizeF size;  // empty for a mark that wants no label, but must not be covered
    double mark_radius = 0;
    QSizeF short_size;       // tried if there is no room for `size`
    bool is_opaque = false;  // it hides a line under it, so it can stay right beside its mark
};

/// Puts each label as near its mark as it can go inside `bounds` without touching a mark or another label, and if
/// possible off the `lines`. Earlier requests get the better places. One with no place at all gets none.
[[nodiscard]] std::vector<std::optional<QRectF>> place_labels(const std::vector<LabelRequest>& requests,
                                                              const QRectF& bounds,
                                                              const std::vector<QLineF>& lines = {});

/// The line from a label to its mark.
[[nodiscard]] QLineF leader(const QRectF& label, QPointF anchor);

}  // namespace spillway::gui
