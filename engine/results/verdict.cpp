#include "engine/results/verdict.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/results/verdict_caveats.hpp"

namespace spillway {
namespace {

bool is_timed(const Point& point) {
    return point.status == Status::ok && point.times;
}

/// Times are compared where the work is the same, or where it is arithmetic, of which less is better.
bool are_comparable(Measure deciding, const Point& a, const Point& b) {
    return is_timed(a) && is_timed(b) && (deciding == Measure::time || deciding == Measure::gflops || a.work == b.work);
}

bool is_faster(const Point& point, const Point& rival) {
    const bool are_weighted = point.weighted_times && rival.weighted_times;
    const Times& own = are_weighted ? *point.weighted_times : *point.times;
    const Times& other = are_weighted ? *rival.weighted_times : *rival.times;
    return own.median_ms < other.median_ms && !is_tie(own, other);
}

/// The timed points that launch this configuration's build with shared memory padding.
std::vector<const Point*> padded_points_of(const Results& results, const Configuration& unpadded) {
    std::vector<const Point*> padded;
    for (const Point& point : results.points) {
        Configuration configuration = point.configuration;
        if (std::exchange(configuration.padding_bytes, 0) > 0 && configuration == unpadded && is_timed(point) &&
            point.occupancy)
            padded.push_back(&point);
    }
    return padded;
}

/// Padding changes only the occupancy. So the build that has more is looked at with the other's: occupancy is the
/// reason if that closes at least half the gap between them.
std::optional<Reason> reason_for(const Results& results, const Point& best, const Point& default_point) {
    if (!best.occupancy || !default_point.occupancy) return std::nullopt;
    if (best.occupancy->fraction == default_point.occupancy->fraction) return Reason::no;
    const bool best_has_more = best.occupancy->fraction > default_point.occupancy->fraction;
    const double lower = std::min(best.occupancy->fraction, default_point.occupancy->fraction);
    const double halfway_ms = (best.times->median_ms + default_point.times->median_ms) / 2;
    const auto closes_gap = [&](const Point* point) {
        return best_has_more ? point->times->median_ms >= halfway_ms : point->times->median_ms <= halfway_ms;
    };
    const auto fraction_of = [](const Point* point) { return point->occupancy->fraction; };
    const auto padded = padded_points_of(results, (best_has_more ? best : default_point).configuration);
    if (const auto same = std::ranges::find(padded, lower, fraction_of); same != padded.end())
        return closes_gap(*same) ? Reason::yes : Reason::no;
    if (!best_has_more) return std::ranges::any_of(padded, closes_gap) ? std::optional(Reason::likely) : std::nullopt;
    const bool keeps_gain_with_less = std::ranges::any_of(
        padded, [&](const Point* point) { return fraction_of(point) < lower && !closes_gap(point); });
    return keeps_gain_with_less ? Reason::no : Reason::likely;
}

/// The fastest point with shared memory padding, if it beats `rival`.
std::optional<std::size_t> padded_point_beating(const Results& results, Measure deciding, const Point& rival) {
    std::optional<std::size_t> fastest;
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const Point& point = results.points[i];
        if (point.configuration.padding_bytes > 0 && !point.has_different_output && point.occupancy &&
            are_comparable(deciding, point, rival) && is_faster(point, rival) &&
            (!fastest || point.times->median_ms < results.points[*fastest].times->median_ms))
            fastest = i;
    }
    return fastest;
}

/// Leaves out "no cap" where a variant or a block says enough.
std::string name_of(const Point& point) {
    const std::string series = series_label(point.configuration);
    return series.empty() ? label_of(point.configuration)
                          : fmt("'{}'", point.configuration.cap ? label_of(point.configuration) : series);
}

std::string speed_of(const Results& results, const Point& point) {
    const Measure measure = deciding_measure(results);
    return with_unit(value_of(point, measure).value_or(0), measure);
}

std::string ties_clause(const Results& results, const Verdict& verdict) {
    constexpr std::size_t most_named = 2;
    std::vector<std::string> names;
    for (const std::size_t tie : verdict.ties)
        if (names.size() < most_named) names.push_back(name_of(results.points[tie]));
    if (verdict.ties.size() > most_named) names.push_back(fmt("{} more", verdict.ties.size() - most_named));
    if (names.empty()) return {};
    const std::string last = names.back();
    names.pop_back();
    return fmt(", tied with {}{}{}", join(names, ", "), names.empty() ? "" : " and ", last);
}

/// What the points show of occupancy's part in the gain.
std::string reason_clause(const Results& results, const Verdict& verdict) {
    const Point& best = results.points[verdict.best];
    if (!verdict.gain || !best.occupancy || !results.default_point->occupancy) return {};
    const double fraction = best.occupancy->fraction;
    const double fraction_before = results.default_point->occupancy->fraction;
    const std::string now = format_percent(fraction);
    const std::string before = format_percent(fraction_before);
    const auto reason = verdict.occupancy_is_reason;
    if (reason && reason != Reason::no)
        return fmt("; occupancy, {} from {} to {}, is {}the reason", fraction > fraction_before ? "up" : "down", before,
                   now, reason == Reason::likely ? "likely " : "");
    // Beside a padded point that is faster, "not the reason" would read as "does not matter".
    if (!reason || verdict.faster_with_padding)
        return now == before ? fmt("; both have {} occupancy", now)
                             : fmt("; its occupancy is {} against {}", now, before);
    if (now == before) return fmt("; occupancy is not the reason, as both have {}", now);
    return fmt("; occupancy ({} against {}) is not the reason", now, before);
}

std::string padding_sentence(const Results& results, const Verdict& verdict) {
    if (!verdict.faster_with_padding) return {};
    const Point& padded = results.points[*verdict.faster_with_padding];
    const Point& rival = verdict.leave_as_it_is ? *results.default_point : results.points[verdict.best];
    const std::string series = series_label(padded.configuration);
    return fmt(" Lower occupancy is faster: with {} of shared memory padding, at {} occupancy, {} is {}.",
               format_bytes(padded.configuration.padding_bytes), format_percent(padded.occupancy->fraction),
               series.empty() ? "the kernel" : "'" + series + "'",
               describe(gain_of(*padded.times, *rival.times),
                        verdict.leave_as_it_is ? "the source as written" : name_of(rival)));
}

std::string leave_it(const Results& results, const Verdict& verdict) {
    const Point& default_point = *results.default_point;
    const bool tried_more = std::ranges::any_of(results.points, [&](const Point& point) {
        return is_timed(point) && !point.has_different_output && point.occupancy && default_point.occupancy &&
               point.occupancy->fraction > default_point.occupancy->fraction;
    });
    const Point& best = results.points[verdict.best];
    const bool is_itself = best.configuration == default_point.configuration;
    const bool is_slower = !is_itself && !is_tie(best.deciding_times(), default_point.deciding_times());
    return fmt(
        "{} {}beats its {}{}{}{}.",
        verdict.faster_with_padding ? "Leave the code as it is: no build" : "Leave it as it is: nothing",
        results.points[*leading_point(results)].is_withheld                 ? "that has passed every check "
        : std::ranges::any_of(results.points, &Point::has_different_output) ? "that does the same work "
                                                                            : "",
        speed_of(results, default_point),
        default_point.occupancy ? fmt(" at {} occupancy", format_percent(default_point.occupancy->fraction)) : "",
        is_itself ? ties_clause(results, verdict)
                  : fmt(", and {} {}", name_of(best), is_slower ? "comes closest" : "only ties"),
        tried_more ? "; more occupancy did not help" : "");
}

/// The first series's points that compiled, from the lowest cap up.
std::vector<const Point*> points_by_cap(const Results& results) {
    std::vector<const Point*> points;
    for (const Point& point : results.points)
        if (point.resources && point.occupancy && point.resources->spill_bytes() &&
            point.configuration.padding_bytes == 0 &&
            (points.empty() || point.configuration.series() == points.front()->configuration.series()))
            points.push_back(&point);
    std::ranges::sort(points, {}, [](const Point* point) { return cap_rank(point->configuration.cap); });
    return points;
}

/// "a cap of 112", "'hoisted'".
std::string change_in(const Results& results, const Point& point) {
    const Configuration& own = point.configuration;
    const Configuration before = results.default_point ? results.default_point->configuration : Configuration{};
    if (own.series() != before.series()) return name_of(point);
    return own.cap ? fmt("a cap of {}", *own.cap) : "no cap";
}

std::string brief_gain(double gain) {
    return gain >= 1 ? fmt("{:.2f}\u00D7 as fast", gain + 1) : fmt("{:.1f}% faster", 100 * gain);
}

/// What the compiler's figures alone say of the first series's caps. Empty if there are not two of them.
std::string verdict_on_resources(const Results& results) {
    const std::vector points = points_by_cap(results);
    if (points.size() < 2) return {};
    const auto is_clean = [](const Point* point) { return !point->resources->spills(); };
    const auto clean = std::ranges::find_if(points, is_clean);
    const std::string series = series_label(points.front()->configuration);
    std::string text = series.empty() ? "" : fmt("'{}': ", series);
    if (clean == points.end())
        text += "Every cap that was tried spills.";
    else if (const Cap cap = (*clean)->configuration.cap)
        text += fmt("The lowest cap with no spills is {}, at {} occupancy.", *cap,
                    format_percent((*clean)->occupancy->fraction));
    else
        text += fmt("Only the build with no cap has no spills, at {} occupancy.",
                    format_percent((*clean)->occupancy->fraction));

    std::map<double, const Point*> steps;  // the highest cap for each higher occupancy
    const double reached = (clean == points.end() ? points.back() : *clean)->occupancy->fraction;
    for (const Point* point : points)
        if (point->occupancy->fraction > reached) steps[point->occupancy->fraction] = point;
    std::vector<std::string> costs;
    costs.reserve(steps.size());
    for (const auto& [fraction, point] : steps)
        costs.push_back(fmt("{} for {} (cap {})", format_spill(point->resources->total_frame().spill_store_bytes),
                            format_percent(fraction), to_string(point->configuration.cap)));
    return text + (costs.empty() ? " " : fmt(" More occupancy costs spill stores: {}. ", join(costs, ", ")));
}

std::string why_no_verdict(const Results& results) {
    if (!results.why_not_launched.empty())
        return verdict_on_resources(results) + "No times: " + results.why_not_launched;
    if (leading_point(results)) return "No point has passed every check.";
    if (std::ranges::any_of(results.points, &Point::is_pending)) return "No times yet.";
    const auto failed = std::ranges::find_if(results.points, [](const Point& point) { return !point.cause.empty(); });
    if (failed != results.points.end() && failed->status == Status::mismatch)
        return "No point gives the right output. " + failed->cause;
    return "No launch succeeded." + (failed == results.points.end() ? "" : " " + failed->cause);
}

}  // namespace

Gain gain_of(const Times& times, const Times& over) {
    const double estimate = (over.median_ms / times.median_ms) - 1;
    if (times.samples_ms.size() == 1 || over.samples_ms.size() == 1) return {estimate};
    const Interval own = confidence_of(times);
    const Interval other = confidence_of(over);
    return {estimate, Interval{(other.low / own.high) - 1, (other.high / own.low) - 1}};
}

std::string describe(const Gain& gain, std::string_view rival) {
    const bool is_large = gain.estimate >= 1;
    const auto text = [&](double value) { return is_large ? fmt("{:.2f}", value + 1) : fmt("{:.1f}%", 100 * value); };
    return fmt("{} {} {} ({})", text(gain.estimate), is_large ? "times as fast as" : "faster than", rival,
               gain.interval ? fmt("{} to {}", text(gain.interval->low), text(gain.interval->high))
                             : "one launch gives no interval");
}

std::optional<Verdict> verdict_on(const Results& results) {
    const auto index = best_point(results);
    if (!index) return std::nullopt;
    const Point& best = results.points[*index];
    const Measure deciding = deciding_measure(results);
    Verdict verdict{.best = *index};
    for (std::size_t i = 0; i < results.points.size(); ++i)
        if (const Point& other = results.points[i];
            i != *index && is_contender(other) && are_comparable(deciding, best, other) &&
            best.weighted_times.has_value() == other.weighted_times.has_value() &&
            is_tie(best.deciding_times(), other.deciding_times()))
            verdict.ties.push_back(i);
    std::ranges::sort(verdict.ties, {}, [&](std::size_t i) { return results.points[i].times->median_ms; });

    if (results.default_point && are_comparable(deciding, best, *results.default_point)) {
        const Point& default_point = *results.default_point;
        verdict.gain = gain_of(best.deciding_times(), default_point.deciding_times());
        verdict.leave_as_it_is = !is_faster(best, default_point);
        if (!verdict.leave_as_it_is) verdict.occupancy_is_reason = reason_for(results, best, default_point);
    }
    verdict.faster_with_padding =
        padded_point_beating(results, deciding, verdict.leave_as_it_is ? *results.default_point : best);
    return verdict;
}

std::optional<std::size_t> lowest_cap_without_spills(const Results& results) {
    const std::vector points = points_by_cap(results);
    const auto clean = std::ranges::find_if(points, [](const Point* point) { return !point->resources->spills(); });
    if (points.size() < 2 || clean == points.end()) return std::nullopt;
    return *clean - results.points.data();
}

std::string headline_of(const Results& results) {
    const auto verdict = verdict_on(results);
    if (!verdict) {
        const auto clean = results.why_not_launched.empty() ? std::nullopt : lowest_cap_without_spills(results);
        if (!clean) return {};
        const Cap cap = results.points[*clean].configuration.cap;
        const std::string series = series_label(results.points[*clean].configuration);
        const std::string subject = series.empty() ? "" : fmt(" for '{}'", series);
        return cap ? fmt("Not timed. The lowest cap with no spills{} is {}", subject, *cap)
                   : fmt("Not timed. Every cap that was tried{} spills", subject);
    }
    const Point& best = results.points[verdict->best];
    if (verdict->leave_as_it_is && verdict->faster_with_padding) {
        const Point& padded = results.points[*verdict->faster_with_padding];
        return fmt("{} with {} of shared memory padding",
                   brief_gain(gain_of(*padded.times, *results.default_point->times).estimate),
                   format_bytes(padded.configuration.padding_bytes));
    }
    if (verdict->leave_as_it_is) return fmt("Leave it as it is, at {}", speed_of(results, *results.default_point));
    if (!verdict->gain) return fmt("Fastest: {}, at {}", name_of(best), speed_of(results, best));
    return fmt("{} with {}", brief_gain(verdict->gain->estimate), change_in(results, best));
}

std::vector<std::string> doubts_about(const Results& results) {
    const auto best = best_point(results);
    std::vector<std::string> sentences = caveats_of(results, best ? &results.points[*best] : nullptr);
    if (best && results.is_search() && results.points.size() < results.space->allowed)
        sentences.insert(sentences.begin(), fmt("That is the best found in {} of {} points; there may be better.",
                                                format_number(static_cast<double>(results.points.size())),
                                                format_number(static_cast<double>(results.space->allowed))));
    return sentences;
}

std::string summary_of(const Results& results) {
    const auto verdict = verdict_on(results);
    std::string caveat;
    for (const std::string& sentence : doubts_about(results)) caveat += " " + sentence;
    if (!verdict) return why_no_verdict(results) + caveat;
    if (verdict->leave_as_it_is) return leave_it(results, *verdict) + padding_sentence(results, *verdict) + caveat;
    const Point& best = results.points[verdict->best];
    std::string text = fmt("Fastest: {}, at {}", name_of(best), speed_of(results, best));
    if (verdict->gain) {
        const std::string series = series_label(results.default_point->configuration.program());
        const Cap own = results.default_point->configuration.cap;
        text += ", " + describe(*verdict->gain, fmt("{} {}", series.empty() ? "the source" : "'" + series + "'",
                                                    own ? fmt("as built, with cap {}", *own) : "as written"));
    } else if (best.occupancy) {
        text += fmt(" and {} occupancy", format_percent(best.occupancy->fraction));
    }
    text += ties_clause(results, *verdict) + reason_clause(results, *verdict);
    return text + "." + padding_sentence(results, *verdict) + caveat;
}

std::string occupancy_alone(const Results& results) {
    const auto steps_of = [&](const Configuration& series) {
        std::vector<const Point*> steps;
        for (const Point& point : results.points)
            if (point.configuration.padding_bytes > 0 && point.configuration.series() == series && is_timed(point) &&
                point.occupancy)
                steps.push_back(&point);
        return steps;
    };
    const auto best = best_point(results);
    auto steps = best ? steps_of(results.points[*best].configuration.series()) : std::vector<const Point*>();
    for (const Point& point : results.points)
        if (steps.empty() && point.configuration.padding_bytes > 0 && is_timed(point) && point.occupancy)
            steps = steps_of(point.configuration.series());
    if (steps.empty()) return {};
    Configuration unpadded = steps.front()->configuration;
    unpadded.padding_bytes = 0;
    const auto top = std::ranges::find(results.points, unpadded, &Point::configuration);
    if (top == results.points.end() || !is_timed(*top) || !top->occupancy) return {};

    const auto speed_at = [&](const Point* step) { return top->times->median_ms / step->times->median_ms; };
    const auto first_slow = std::ranges::find_if(steps, [&](const Point* step) { return speed_at(step) < 0.95; });
    const auto phrase = [&](const Point* step) {
        return fmt("{:.0f}% at {}", 100 * speed_at(step), format_percent(step->occupancy->fraction));
    };
    const std::string name = series_label(unpadded);
    const std::string opening =
        fmt("With shared memory padding lowering the occupancy from {}, {}", format_percent(top->occupancy->fraction),
            name.empty() ? "the same code" : "'" + name + "'");
    if (const Point* fastest = std::ranges::max(steps, {}, speed_at); is_faster(*fastest, *top))
        return fmt("{} is fastest at {} occupancy, with {:.0f}% of its speed.", opening,
                   format_percent(fastest->occupancy->fraction), 100 * speed_at(fastest));
    std::vector<std::string> parts;
    if (first_slow != steps.begin())
        parts.push_back(
            fmt("95% or more of its speed down to {}", format_percent((*std::prev(first_slow))->occupancy->fraction)));
    else
        parts.push_back(fmt("{:.0f}% of its speed at {}", 100 * speed_at(*first_slow),
                            format_percent((*first_slow)->occupancy->fraction)));
    if (first_slow != steps.end() && (first_slow != steps.begin() || steps.size() > 1))
        parts.push_back(phrase(steps.back()));
    return fmt("{} keeps {}.", opening, join(parts, " and "));
}

std::string basis_of(const Results& results) {
    std::vector<std::string> sentences;
    if (rate_of(results) == Measure::gflops && std::ranges::any_of(results.points, &Point::flops_are_counted))
        sentences.emplace_back(results.is_search() ? "FLOP are counted once, for all the points."
                                                   : "FLOP are counted once, for all the caps.");
    if (deciding_measure(results) != rate_of(results))
        sentences.emplace_back("The variants do different amounts of arithmetic, so time decides which is fastest.");
    if (std::ranges::any_of(results.points, &Point::has_different_output))
        sentences.emplace_back("Variants that compute something else are not compared.");
    return join(sentences, " ");
}

}  // namespace spillway
