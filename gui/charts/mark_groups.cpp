#include "gui/charts/mark_groups.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <unordered_map>

#include "engine/base/text.hpp"

namespace spillway::gui {
namespace {

auto drawing_rank(const PlacedMark& placed) {
    const Mark& mark = *placed.mark;
    return std::tuple(!mark.is_best, !mark.is_as_written, mark.is_wrong, !mark.point, mark.is_padded,
                      placed.position.y());
}

/// Finds the group that is nearest to a position. A cell is as large as the reach, so it holds at most one group.
class GroupGrid {
public:
    explicit GroupGrid(QSizeF reach) : reach_(reach) {}

    void add(QPointF position, std::size_t group) { cells_.emplace(key_of(position, 0, 0), Entry{position, group}); }

    /// None if no group is within reach.
    [[nodiscard]] std::optional<std::size_t> nearest(QPointF position) const {
        std::optional<std::size_t> found;
        double least = reach_.height();
        for (const int right : {-1, 0, 1})
            for (const int down : {-1, 0, 1}) {
                const auto cell = cells_.find(key_of(position, right, down));
                if (cell == cells_.end()) continue;
                const QPointF apart = cell->second.position - position;
                if (std::abs(apart.x()) >= reach_.width() || std::abs(apart.y()) >= least) continue;
                least = std::abs(apart.y());
                found = cell->second.group;
            }
        return found;
    }

private:
    struct Entry {
        QPointF position;
        std::size_t group = 0;
    };

    [[nodiscard]] std::int64_t key_of(QPointF position, int right, int down) const {
        constexpr std::int64_t most_rows = 1'000'003;
        const auto column = static_cast<std::int64_t>(std::floor(position.x() / reach_.width()));
        const auto row = static_cast<std::int64_t>(std::floor(position.y() / reach_.height()));
        return ((column + right) * most_rows) + row + down;
    }

    QSizeF reach_;
    std::unordered_map<std::int64_t, Entry> cells_;
};

}  // namespace

std::vector<MarkGroup> group_marks(std::vector<PlacedMark> marks, QSizeF reach) {
    std::ranges::stable_sort(marks, {}, drawing_rank);
    std::vector<MarkGroup> groups;
    GroupGrid grid(reach);
    for (const auto& [mark, position] : marks) {
        if (const auto near = reach.isEmpty() ? std::nullopt : grid.nearest(position)) {
            groups[*near].marks.push_back(mark);
            continue;
        }
        if (!reach.isEmpty()) grid.add(position, groups.size());
        groups.push_back({position, {mark}});
    }
    return groups;
}

std::vector<const Mark*> MarkGroup::visible_marks() const {
    std::set<std::pair<std::size_t, bool>> kinds;
    std::vector<const Mark*> visible;
    for (const Mark* mark : marks)
        if (kinds.emplace(mark->series, mark->is_wrong).second || mark->is_as_written) visible.push_back(mark);
    return visible;
}

std::string MarkGroup::label() const {
    constexpr std::size_t most_labels = 3;
    if (first().is_best) return first().label;  // its bold label must not name a slower point
    std::vector<std::string> labels;
    for (const Mark* mark : marks) {
        if (mark->label.empty() || std::ranges::contains(labels, mark->label)) continue;
        if (labels.size() == most_labels) return fmt("{}, {}, \u2026", labels[0], labels[1]);
        labels.push_back(mark->label);
    }
    return join(labels, ", ");
}

const Mark* MarkGroup::mark_of(std::optional<std::size_t> point) const {
    const auto found = std::ranges::find(marks, point, &Mark::point);
    return point && found != marks.end() ? *found : nullptr;
}

std::optional<std::size_t> MarkGroup::point_after(std::optional<std::size_t> selected) const {
    std::vector<std::size_t> points;
    for (const Mark* mark : marks)
        if (mark->point) points.push_back(*mark->point);
    if (points.empty()) return std::nullopt;
    auto next = std::ranges::find(points, selected);
    if (next != points.end()) ++next;
    return next == points.end() ? points.front() : *next;
}

std::string MarkGroup::describe(std::optional<std::size_t> selected) const {
    constexpr std::size_t most_listed = 16;
    if (marks.size() == 1) return first().details;
    const Mark* own = mark_of(selected);
    std::string text = fmt("{} points here:\n", format_number(static_cast<double>(marks.size())));
    for (const Mark* mark : marks | std::views::take(most_listed))
        text += fmt("\u2022 {}{}\n", mark->summary, mark == own ? " (selected)" : "");
    if (marks.size() > most_listed)
        text += fmt("and {} more\n", format_number(static_cast<double>(marks.size() - most_listed)));
    return text + "\n" + (own != nullptr ? *own : first()).details;
}

}  // namespace spillway::gui
