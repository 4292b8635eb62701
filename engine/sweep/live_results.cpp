#include "engine/sweep/live_results.hpp"

#include <utility>

namespace spillway {
namespace {

/// Takes a point out of the list. The first that had the same code stands for the others in its place.
void erase_point(std::vector<Point>& points, std::size_t index) {
    std::optional<std::size_t> heir;
    for (std::size_t i = 0; i < points.size(); ++i)
        if (points[i].same_as == index) points[i].same_as = heir ? heir : std::exchange(heir, i);
    points.erase(points.begin() + static_cast<std::ptrdiff_t>(index));
    for (Point& point : points)
        if (point.same_as > index) --*point.same_as;
}

}  // namespace

void LiveResults::set_default_point(std::size_t index, bool is_hidden) {
    const std::scoped_lock lock(mutex_);
    default_index_ = index;
    if (is_hidden) hidden_index_ = index;
}

void LiveResults::change_unseen(const std::function<void(Results&)>& apply) {
    const std::scoped_lock lock(mutex_);
    apply(results_);
}

Results LiveResults::change_whole(const std::function<void(Results&)>& apply) {
    const std::scoped_lock lock(mutex_);
    if (apply) apply(results_);
    remarks_sent_ = results_.remarks.size();
    Results shown = results_;
    if (default_index_) shown.default_point.emplace(shown.points[*default_index_]).same_as.reset();
    if (hidden_index_) erase_point(shown.points, *hidden_index_);
    if (observer_) observer_({std::make_shared<const Results>(shown)});
    return shown;
}

void LiveResults::change(std::span<const std::size_t> touched, const std::function<void(Results&)>& apply) {
    const std::scoped_lock lock(mutex_);
    apply(results_);
    if (!observer_) return;
    const auto shown_index = [this](std::size_t index) -> std::optional<std::size_t> {
        if (index == hidden_index_) return std::nullopt;
        return hidden_index_ && index > *hidden_index_ ? index - 1 : index;
    };
    ResultsChange change{
        .timer_floor_ms = results_.timer_floor_ms, .timer = results_.timer, .cancelled = results_.cancelled};
    for (; remarks_sent_ < results_.remarks.size(); ++remarks_sent_)
        change.new_remarks.push_back(results_.remarks[remarks_sent_]);
    if (!results_.printed.empty() && !std::exchange(has_sent_printed_, true)) change.printed = results_.printed;
    for (const std::size_t index : touched) {
        Point point = results_.points[index];
        point.same_as = point.same_as.and_then(shown_index);
        if (index == default_index_) change.default_point.emplace(point).same_as.reset();
        if (const auto shown = shown_index(index)) change.points.emplace_back(*shown, std::move(point));
    }
    observer_(change);
}

}  // namespace spillway
