#include "engine/optimize/rewrite_search.hpp"

#include <cmath>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"

namespace spillway {

namespace {

RewriteSet without(RewriteSet combination, std::size_t rewrite) {
    combination.erase(rewrite);
    return combination;
}

bool is_tuned(RewriteKind kind) {
    return !informs_compiler(kind) && !is_inexact(kind);
}

}  // namespace

void RewriteSearch::time(std::vector<RewriteSet> combinations, Clock::time_point deadline) {
    std::set<RewriteSet> seen;
    std::erase_if(combinations,
                  [&](const RewriteSet& each) { return times_.contains(each) || !seen.insert(each).second; });
    if (!combinations.empty() && Clock::now() < deadline) times_.merge(time_(combinations, deadline));
}

std::optional<double> RewriteSearch::time_of(const RewriteSet& combination) const {
    const auto found = times_.find(combination);
    return found != times_.end() ? found->second : std::nullopt;
}

double RewriteSearch::cost_of(const RewriteSet& combination) const {
    const auto is_excluded = [&](std::size_t rewrite) { return excluded_.contains(rewrites_[rewrite].kind); };
    return std::ranges::any_of(combination | std::views::keys, is_excluded) ? HUGE_VAL
                                                                            : time_of(combination).value_or(HUGE_VAL);
}

std::optional<double> RewriteSearch::speedup_of(const RewriteSet& combination) const {
    const auto own = time_of(combination);
    return own && time_of({}) ? std::optional(*time_of({}) / *own) : std::nullopt;
}

std::optional<double> RewriteSearch::speedup_from(const RewriteSet& combination, std::size_t rewrite) const {
    const auto own = time_of(combination);
    const auto other = time_of(without(combination, rewrite));
    return own && other ? std::optional(*other / *own) : std::nullopt;
}

RewriteSet RewriteSearch::fastest() const {
    RewriteSet found;
    for (const RewriteSet& each : times_ | std::views::keys)
        if (cost_of(each) < cost_of(found)) found = each;
    return found;
}

RewriteSet RewriteSearch::with(RewriteSet combination, std::size_t rewrite, std::size_t value) const {
    if (changes_launch_shape(rewrites_[rewrite].kind))
        std::erase_if(combination,
                      [&](const auto& entry) { return changes_launch_shape(rewrites_[entry.first].kind); });
    combination[rewrite] = value;
    return combination;
}

std::vector<RewriteSet> RewriteSearch::with_kinds_toggled(const RewriteSet& base, const RewriteSet& all) const {
    std::map<RewriteKind, std::array<RewriteSet, 2>> toggled;
    for (const std::size_t rewrite : all | std::views::keys) {
        auto& [more, fewer] = toggled.try_emplace(rewrites_[rewrite].kind, std::array{base, base}).first->second;
        more[rewrite] = 0;
        fewer.erase(rewrite);
    }
    std::vector<RewriteSet> found;
    for (const auto& pair : toggled | std::views::values) found.insert(found.end(), pair.begin(), pair.end());
    return found;
}

/// A test of a pointer's alignment keeps the compiler from treating its data as read-only, which can hide other gains.
RewriteSet RewriteSearch::without_alignment(RewriteSet combination) const {
    std::erase_if(combination,
                  [&](const auto& entry) { return rewrites_[entry.first].kind == RewriteKind::alignment; });
    return combination;
}

RewriteSet RewriteSearch::informing(Clock::time_point deadline) {
    RewriteSet all;
    for (std::size_t i = 0; i < rewrites_.size(); ++i)
        if (informs_compiler(rewrites_[i].kind)) all[i] = 0;
    std::vector first{RewriteSet(), all};
    std::ranges::copy(with_kinds_toggled(all, all), std::back_inserter(first));
    std::ranges::copy(with_kinds_toggled({}, all), std::back_inserter(first));
    // Where one compile takes seconds, this may be the only batch, so no core stays idle.
    for (const RewriteSet& more : neighbours(without_alignment(all), is_tuned))
        if (std::ssize(std::set(first.begin(), first.end())) < core_count()) first.push_back(more);
    time(first, deadline);
    if (time_of(all)) return all;
    std::vector<RewriteSet> singles;
    for (const auto& entry : all) singles.push_back({entry});
    time(singles, deadline);
    std::erase_if(all, [&](const auto& entry) { return !time_of({entry}); });
    time({all}, deadline);
    return all;
}

/// Each rewrite's first value comes before any one's second, in case the time runs out.
std::vector<RewriteSet> RewriteSearch::neighbours(const RewriteSet& base, bool (*is_wanted)(RewriteKind)) const {
    std::vector<std::tuple<std::size_t, std::size_t, std::size_t>> order;
    for (std::size_t i = 0; i < rewrites_.size(); ++i)
        for (std::size_t value = 0; is_wanted(rewrites_[i].kind) && value < rewrites_[i].values.size(); ++value)
            // A wrong tile can fault, and then the worker has to start again.
            order.emplace_back(rewrites_[i].kind == RewriteKind::tile ? SIZE_MAX : value, i, value);
    std::ranges::sort(order);
    std::vector<RewriteSet> found;
    found.reserve(order.size());
    for (const auto& [turn, rewrite, value] : order) found.push_back(with(base, rewrite, value));
    return found;
}

/// The best values of the rewrites that pay on `base`: all together, the first few, and each with the first.
std::vector<RewriteSet> RewriteSearch::joined_gains(const RewriteSet& base) const {
    std::vector<std::tuple<double, std::size_t, std::size_t>> gains;
    for (std::size_t i = 0; i < rewrites_.size(); ++i) {
        const auto cost = [&](std::size_t value) { return cost_of(with(base, i, value)); };
        const std::size_t value = std::ranges::min(std::views::iota(0UZ, rewrites_[i].values.size()), {}, cost);
        if (cost(value) * least_edit_speedup < cost_of(base)) gains.emplace_back(cost(value), i, value);
    }
    std::ranges::sort(gains);
    std::vector<RewriteSet> found;
    RewriteSet joined = base;
    bool has_shape = false;
    for (const auto& [cost, rewrite, value] : gains) {
        if (changes_launch_shape(rewrites_[rewrite].kind) && std::exchange(has_shape, true)) continue;
        found.push_back(joined = with(joined, rewrite, value));
        found.push_back(with(found.front(), rewrite, value));
    }
    return found;
}

void RewriteSearch::explore(Clock::time_point deadline) {
    constexpr double as_good = 1.02;
    constexpr int most_passes = 3;
    const RewriteSet all = informing(deadline);
    const RewriteSet unaligned = without_alignment(all);
    const auto is_as_good = [&](const RewriteSet& each) { return cost_of(each) <= as_good * cost_of(fastest()); };
    RewriteSet base = is_as_good(unaligned) ? unaligned : is_as_good(all) ? all : fastest();
    for (int pass = 0; pass < most_passes; ++pass) {
        std::vector batch = neighbours(base, is_tuned);
        if (pass == 0) {
            const auto coarsens = [](RewriteKind kind) { return kind == RewriteKind::coarsening; };
            const auto limits = [](RewriteKind kind) { return kind == RewriteKind::register_limit; };
            for (const std::vector<RewriteSet>& more :
                 {neighbours(all, coarsens), neighbours(unaligned, coarsens), neighbours(unaligned, limits)})
                batch.insert(batch.begin() + static_cast<std::ptrdiff_t>(batch.size() / 2), more.begin(), more.end());
        }
        time(batch, deadline);
        batch = joined_gains(base);
        std::ranges::copy(with_kinds_toggled(fastest(), all), std::back_inserter(batch));
        time(batch, deadline);
        if (cost_of(fastest()) * as_good > cost_of(base)) break;
        base = fastest();
    }
}

RewriteSet RewriteSearch::best(double least_speedup, Clock::time_point deadline) {
    std::vector<RewriteSet> remainders;
    const double allowed_ms = cost_of(fastest());
    for (RewriteSet each : times_ | std::views::keys) {
        if (time_of(each).value_or(HUGE_VAL) >= allowed_ms) continue;
        std::erase_if(each, [&](const auto& entry) { return excluded_.contains(rewrites_[entry.first].kind); });
        remainders.push_back(each);
    }
    constexpr std::size_t most_remainders = 16;
    remainders.resize(std::min(remainders.size(), most_remainders));
    time(remainders);

    RewriteSet kept = fastest();
    if (speedup_of(kept) < least_speedup) return {};
    double least_ms = cost_of(kept);
    for (bool is_first = true;; is_first = false) {
        std::vector<RewriteSet> batch;
        std::vector<std::size_t> order;
        for (const std::size_t rewrite : kept | std::views::keys) {
            batch.push_back(without(kept, rewrite));
            order.push_back(rewrite);
        }
        time(batch);
        const auto is_needed = [&](std::size_t rewrite) {
            return speedup_from(kept, rewrite).value_or(HUGE_VAL) >= least_edit_speedup;
        };
        std::erase_if(order, is_needed);
        if (order.empty() || (!is_first && Clock::now() > deadline)) return kept;
        // Two edits can each do the other's job, so those that do not pay go one after the other.
        std::ranges::stable_sort(order, {}, [&](std::size_t rewrite) { return cost_of(without(kept, rewrite)); });
        batch = {without(kept, order.front())};
        for (const std::size_t rewrite : order | std::views::drop(1)) batch.push_back(without(batch.back(), rewrite));
        time(batch);
        kept = batch.front();
        for (const RewriteSet& fewer : batch) {
            least_ms = std::min(least_ms, cost_of(fewer));
            if (cost_of(fewer) < least_ms * least_edit_speedup) kept = fewer;
        }
    }
}

std::string describe_no_gain(const Rewrites& rewrites, const RewriteSetTimes& times, double least_speedup) {
    std::set<std::size_t> tried;
    for (const RewriteSet& combination : times | std::views::keys)
        for (const std::size_t index : combination | std::views::keys) tried.insert(index);
    const auto exact = static_cast<std::size_t>(
        std::ranges::count_if(rewrites, [](const Rewrite& rewrite) { return !is_inexact(rewrite.kind); }));
    const std::string gain = format_percent(least_speedup - 1);
    if (tried.size() >= exact) return fmt("No rewrite makes it {} faster.", gain);
    return fmt("The budget ran out after {} of its {} rewrites, with no gain of {}. Raise --budget to try the rest.",
               tried.size(), exact, gain);
}

}  // namespace spillway
