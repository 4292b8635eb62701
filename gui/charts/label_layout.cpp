#include "gui/charts/label_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace spillway::gui {
namespace {

bool crosses(const QLineF& line, const QRectF& box) {
    return box.contains(line.p1()) ||
           line.intersects(QLineF(box.topLeft(), box.bottomRight())) == QLineF::BoundedIntersection ||
           line.intersects(QLineF(box.bottomLeft(), box.topRight())) == QLineF::BoundedIntersection;
}

/// Leaders from marks that all but coincide may meet there, but nowhere else.
bool tangles(const QLineF& a, const QLineF& b) {
    QPointF meeting;
    return a.intersects(b, &meeting) == QLineF::BoundedIntersection && QLineF(meeting, a.p1()).length() > 4;
}

struct Layout {
    QRectF bounds;
    std::vector<QLineF> lines;
    std::vector<QRectF> marks;
    std::vector<QRectF> labels;
    std::vector<QLineF> leaders;

    [[nodiscard]] bool is_free(const QRectF& box, QPointF anchor) const {
        const auto touches = [&](const QRectF& other) { return other.intersects(box); };
        return bounds.contains(box) && std::ranges::none_of(labels, touches) && std::ranges::none_of(marks, touches) &&
               std::ranges::none_of(
                   leaders,
                   [&](const QLineF& line) { return crosses(line, box) || tangles(line, leader(box, anchor)); }) &&
               std::ranges::none_of(labels, [&](const QRectF& other) { return crosses(leader(box, anchor), other); });
    }

    [[nodiscard]] std::optional<QRectF> find_place(const LabelRequest& request) const {
        constexpr int directions = 24;
        constexpr int rings = 10;
        std::optional<QRectF> best;
        double best_cost = 0;
        const double line_cost = request.is_opaque ? 0.9 : 7;
        // In a crowd a label could be any mark's, so it stands further off, level with its own and on a line to it.
        const QRectF near(request.anchor - QPointF(8, 8), QSizeF(16, 16));
        const bool is_crowded =
            std::ranges::count_if(marks, [&](const QRectF& mark) { return mark.intersects(near); }) > 1;
        const bool is_under_another = std::ranges::any_of(marks, [&](const QRectF& mark) {
            return mark.intersects(near) && mark.center().y() < request.anchor.y() - 1;
        });
        for (int ring = is_crowded && !request.is_opaque ? 2 : 0; ring < rings && (!best || best_cost >= ring);
             ++ring) {
            for (int turn = 0; turn < directions; ++turn) {
                const double angle = 2 * std::numbers::pi * turn / directions;
                const double reach = request.mark_radius + 2 + (9.0 * ring);
                QRectF box(QPointF(), request.size);
                box.moveCenter(request.anchor + QPointF(std::cos(angle) * (reach + (box.width() / 2)),
                                                        -std::sin(angle) * (reach + (box.height() / 2))));
                const bool is_on_a_line =
                    std::ranges::any_of(lines, [&](const QLineF& line) { return crosses(line, box); });
                const double slant = is_crowded ? 4 * std::abs(std::sin(angle)) : 0.2 * (1 - std::cos(angle - 0.5));
                const bool is_out_of_order = is_under_another && std::sin(angle) > 0.01;
                const double cost = ring + (is_on_a_line ? line_cost : 0) + slant + (is_out_of_order ? 6 : 0);
                if ((best && cost >= best_cost) || !is_free(box, request.anchor)) continue;
                best = box;
                best_cost = cost;
            }
        }
        return best;
    }
};

}  // namespace

std::vector<std::optional<QRectF>> place_labels(const std::vector<LabelRequest>& requests, const QRectF& bounds,
                                                const std::vector<QLineF>& lines) {
    constexpr std::size_t most_labels = 100;  // more could not be read, and would take long to place
    Layout layout{bounds, lines};
    for (const LabelRequest& request : requests) {
        const QPointF reach(request.mark_radius, request.mark_radius);
        layout.marks.emplace_back(request.anchor - reach, request.anchor + reach);
    }
    std::vector<std::optional<QRectF>> places(requests.size());
    for (std::size_t i = 0, tried = 0; i < requests.size() && tried < most_labels; ++i) {
        const LabelRequest& request = requests[i];
        if (request.size.isEmpty()) continue;
        ++tried;
        places[i] = layout.find_place(request);
        if (!places[i] && !request.short_size.isEmpty())
            places[i] = layout.find_place({request.anchor, request.short_size, request.mark_radius});
        if (!places[i]) continue;
        layout.labels.push_back(*places[i]);
        layout.leaders.push_back(leader(*places[i], requests[i].anchor));
    }
    return places;
}

QLineF leader(const QRectF& label, QPointF anchor) {
    const double x = std::clamp(anchor.x(), label.left(), label.right());
    return {anchor, {x, x == anchor.x() ? std::clamp(anchor.y(), label.top(), label.bottom()) : label.center().y()}};
}

}  // namespace spillway::gui
