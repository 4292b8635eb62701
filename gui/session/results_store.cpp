#include "gui/session/results_store.hpp"

#include <algorithm>

#include "engine/base/background_free.hpp"
#include "engine/results/measures.hpp"
#include "engine/sweep/resuming.hpp"

namespace spillway::gui {

ResultsStore::ResultsStore(LiveBuild& live) : live_(live) {
    // Points can finish faster than the chart can be drawn.
    refresh_.setSingleShot(true);
    refresh_.setInterval(60);
    connect(&refresh_, &QTimer::timeout, this, &ResultsStore::show_changes);
    connect(&live, &LiveBuild::changed, this, &ResultsStore::follow_choices);
}

void ResultsStore::replace(std::shared_ptr<const Results> results) {
    pending_.clear();
    refresh_.stop();
    is_sweeping_ = false;
    results_ = std::move(results);
    ghost_ = last_timed_ = nullptr;
    emit replaced();
    emit changed();
    follow_choices();
}

void ResultsStore::amend(std::shared_ptr<const Results> results) {
    results_ = std::move(results);
    emit changed();
}

void ResultsStore::begin_sweep() {
    is_sweeping_ = true;
    emit changed();
}

void ResultsStore::take_change(const ResultsChange& change) {
    if (change.whole) {
        pending_.clear();
        results_ = change.whole;
        if (growing_) free_in_background(std::move(growing_));  // thousands of points take long to free
    } else {
        pending_.push_back(change);
    }
    if (!refresh_.isActive()) refresh_.start();
}

/// A sweep that was abandoned leaves points that it had not reached.
void ResultsStore::end_sweep() {
    if (!std::exchange(is_sweeping_, false)) return;
    refresh_.stop();
    apply_changes();
    if (results_ && std::ranges::any_of(results_->points, &Point::is_pending))
        results_ = std::make_shared<const Results>(cut_short(*results_));
    emit changed();
    follow_choices();
}

/// A panel that is still at work on the results would have them copied, so it is given some time.
void ResultsStore::show_changes() {
    constexpr int most_put_off = 30;
    if (!pending_.empty() && growing_ == results_ && growing_.use_count() > 2 && ++refreshes_put_off_ < most_put_off)
        return refresh_.start();
    refreshes_put_off_ = 0;
    apply_changes();
    emit changed();
}

/// Results that something else still holds are copied first, so that they never change under it.
void ResultsStore::apply_changes() {
    if (pending_.empty()) return;
    if (growing_ != results_ || growing_.use_count() > 2) results_ = growing_ = std::make_shared<Results>(*results_);
    for (const ResultsChange& change : std::exchange(pending_, {})) apply_change(*growing_, change);
}

void ResultsStore::keep_as_ghost() {
    if (results_ && !results_->cancelled && !results_->is_recorded) ghost_ = results_;
}

void ResultsStore::clear_ghost() {
    if (std::exchange(ghost_, nullptr)) emit changed();
}

void ResultsStore::keep_times() {
    if (results_ && has_times(*results_)) last_timed_ = results_;
}

bool ResultsStore::can_restore_times() const {
    return last_timed_ && !is_sweeping_ && results_ && !has_times(*results_);
}

void ResultsStore::restore_times() {
    if (can_restore_times()) replace(last_timed_);
}

void ResultsStore::pick(std::size_t point) {
    if (results_ && point < results_->points.size()) live_.show_point(*results_, results_->points[point]);
}

/// The selection is whichever point the listing shows, so choosing a cap on the tool bar selects too.
void ResultsStore::follow_choices() {
    const Choices& choices = live_.choices();
    std::optional<std::size_t> match;
    const Inspection& latest = live_.latest();
    const bool is_same_sweep =
        results_ && choices.arch == results_->options.arch &&
        (live_.is_compiling() || latest.job.source == results_->source || choices.configuration.edit != KernelEdit{});
    for (std::size_t i = 0; is_same_sweep && i < results_->points.size(); ++i) {
        const Point& point = results_->points[i];
        if (point.configuration != choices.configuration) continue;
        if (live_.is_compiling() || latest.kernel == nullptr ||
            unique_name(*latest.build, *latest.kernel) == (point.kernel.empty() ? results_->kernel : point.kernel))
            match = i;
    }
    if (std::exchange(selection_, match) != match) emit selection_changed();
}

}  // namespace spillway::gui
