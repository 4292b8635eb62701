#pragma once

#include <mutex>
#include <span>

#include "engine/sweep/sweep.hpp"

namespace spillway {

/// The results of a sweep or a search while it runs. They hold the source as written among their points, and tell an
/// observer of each change, with that point beside those that were asked for.
class LiveResults {
public:
    LiveResults(Results results, const SweepObserver& observer) : results_(std::move(results)), observer_(observer) {}

    /// A point belongs to the thread that compiles it until that is done, and then to the one that measures. Any other
    /// thread, and any look at all the points, needs `change`.
    [[nodiscard]] const Results& now() const { return results_; }
    [[nodiscard]] const Point& point(std::size_t index) const { return results_.points[index]; }

    /// With `is_hidden`, the point was not asked for.
    void set_default_point(std::size_t index, bool is_hidden);
    [[nodiscard]] std::optional<std::size_t> default_index() const { return default_index_; }

    /// `apply` takes the results. It may change their remarks, their flags and the `touched` points.
    void change(std::span<const std::size_t> touched, const std::function<void(Results&)>& apply);
    /// The observer is not told.
    void change_unseen(const std::function<void(Results&)>& apply);
    /// `apply` may change anything. Gives the results as the observer gets them.
    Results change_whole(const std::function<void(Results&)>& apply = {});

private:
    std::mutex mutex_;
    Results results_;
    const SweepObserver& observer_;
    std::optional<std::size_t> default_index_;
    std::optional<std::size_t> hidden_index_;
    std::size_t remarks_sent_ = 0;
    bool has_sent_printed_ = false;
};

}  // namespace spillway
