#include "engine/sweep/measures.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

struct Wording {
    std::string_view title;
    std::string_view unit;
};

Wording wording_of(Measure measure) {
    switch (measure) {
        case Measure::gflops: return {"GFLOP/s"};
        case Measure::gbps: return {"GB/s"};
        case Measure::items: return {"Million items/s"};
        case Measure::time: return {"Time", "ms"};
        case Measure::occupancy: return {"Occupancy", "%"};
        case Measure::registers: return {"Registers", "a thread"};
        case Measure::cap: return {"Register cap"};
        case Measure::block: return {"Block size", "threads"};
        case Measure::shared: return {"Static shared memory", "KiB"};
        case Measure::stack: return {"Stack frame", "bytes"};
        case Measure::spill_stores: return {"Spill stores", "bytes"};
        case Measure::spill_loads: break;
    }
    return {"Spill loads", "bytes"};
}

/// What the measure would be had the launch taken `milliseconds`.
std::optional<double> at_time(const Work& work, Measure measure, double milliseconds) {
    const auto rate = [&](std::optional<double> amount, double unit) {
        return amount && milliseconds > 0 ? std::optional(*amount / (milliseconds * 1e-3) / unit) : std::nullopt;
    };
    switch (measure) {
        case Measure::gflops: return rate(work.flops, 1e9);
        case Measure::gbps: return rate(work.bytes, 1e9);
        case Measure::items: return rate(work.items, 1e6);
        case Measure::time: return milliseconds;
        default: return std::nullopt;
    }
}

std::string with_unit(double value, Measure measure) {
    return fmt("{} {}", format_number(value),
               measure == Measure::time ? "ms" : replace_all(title_of(measure), "Million", "million"));
}

}  // namespace

std::string title_of(Measure measure) {
    return std::string(wording_of(measure).title);
}

std::string axis_title(Measure measure) {
    const auto [title, unit] = wording_of(measure);
    if (measure == Measure::registers) return fmt("{} {}", title, unit);
    return unit.empty() ? std::string(title) : fmt("{} ({})", title, unit);
}

std::optional<double> value_of(const Point& point, Measure measure) {
    const auto of_frame = [&](int Frame::* member) {
        return point.resources.transform([&](const Resources& used) { return used.frame.*member; });
    };
    switch (measure) {
        case Measure::occupancy:
            return point.occupancy.transform([](const Occupancy& known) { return known.fraction * 100; });
        case Measure::registers: return point.resources.transform([](const Resources& used) { return used.registers; });
        case Measure::cap: return point.recipe.cap;
        case Measure::block: return point.block;
        case Measure::shared:
            return point.resources.transform([](const Resources& used) { return used.shared_bytes / 1024.0; });
        case Measure::stack: return of_frame(&Frame::stack_bytes);
        case Measure::spill_stores: return of_frame(&Frame::spill_store_bytes);
        case Measure::spill_loads: return of_frame(&Frame::spill_load_bytes);
        default: return point.times ? at_time(point.work, measure, point.times->median_ms) : std::nullopt;
    }
}

std::optional<Interval> spread_of(const Point& point, Measure measure) {
    if (!point.times) return std::nullopt;
    const auto quick = at_time(point.work, measure, point.times->lower_quartile_ms);
    const auto slow = at_time(point.work, measure, point.times->upper_quartile_ms);
    if (!quick || !slow) return std::nullopt;
    return Interval{std::min(*quick, *slow), std::max(*quick, *slow)};
}

Measure rate_of(const Results& results) {
    for (const Measure measure : {Measure::gflops, Measure::gbps, Measure::items})
        if (std::ranges::any_of(results.points,
                                [&](const Point& point) { return at_time(point.work, measure, 1).has_value(); }))
            return measure;
    return Measure::time;
}

std::optional<std::size_t> best_point(const Results& results) {
    const Measure rate = rate_of(results);
    std::optional<std::size_t> best;
    double best_score = 0;
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const Point& point = results.points[i];
        const auto value = value_of(point, rate);
        if (point.status != Status::ok || point.same_as || point.recipe.padding_bytes > 0 || !value) continue;
        const double score = rate == Measure::time ? -*value : *value;
        if (best && score <= best_score) continue;
        best = i;
        best_score = score;
    }
    return best;
}

std::string occupancy_alone(const Results& results) {
    const auto is_timed = [](const Point& point) {
        return point.status == Status::ok && point.times && point.occupancy;
    };
    const auto steps_of = [&](const Recipe& series) {
        std::vector<const Point*> steps;
        for (const Point& point : results.points)
            if (point.recipe.padding_bytes > 0 && point.recipe.series() == series && is_timed(point))
                steps.push_back(&point);
        return steps;
    };
    const auto best = best_point(results);
    auto steps = best ? steps_of(results.points[*best].recipe.series()) : std::vector<const Point*>();
    for (const Point& point : results.points)
        if (steps.empty() && point.recipe.padding_bytes > 0) steps = steps_of(point.recipe.series());
    if (steps.empty()) return {};
    Recipe unpadded = steps.front()->recipe;
    unpadded.padding_bytes = 0;
    const auto top = std::ranges::find(results.points, unpadded, &Point::recipe);
    if (top == results.points.end() || !is_timed(*top)) return {};

    const auto speed_at = [&](const Point* step) { return top->times->median_ms / step->times->median_ms; };
    const auto first_slow = std::ranges::find_if(steps, [&](const Point* step) { return speed_at(step) < 0.95; });
    const auto phrase = [&](const Point* step) {
        return fmt("{:.0f}% at {}", 100 * speed_at(step), format_percent(step->occupancy->fraction));
    };
    std::vector<std::string> parts;
    if (first_slow != steps.begin())
        parts.push_back(
            fmt("95% or more of its speed down to {}", format_percent((*std::prev(first_slow))->occupancy->fraction)));
    else
        parts.push_back(fmt("{:.0f}% of its speed at {}", 100 * speed_at(*first_slow),
                            format_percent((*first_slow)->occupancy->fraction)));
    if (first_slow != steps.end() && (first_slow != steps.begin() || steps.size() > 1))
        parts.push_back(phrase(steps.back()));
    const std::string name = series_label(unpadded);
    return fmt("With occupancy alone lowered from {}, {} keeps {}.", format_percent(top->occupancy->fraction),
               name.empty() ? "the same code" : "'" + name + "'", join(parts, " and "));
}

std::string summary_of(const Results& results) {
    const auto best = best_point(results);
    if (!best) {
        if (!results.why_not_launched.empty()) return "No times: " + results.why_not_launched;
        if (std::ranges::any_of(results.points, &Point::is_pending)) return "No times yet.";
        const auto failed =
            std::ranges::find_if(results.points, [](const Point& point) { return !point.cause.empty(); });
        return "No launch succeeded." + (failed == results.points.end() ? "" : " " + failed->cause);
    }
    const Point& point = results.points[*best];
    const Measure rate = rate_of(results);
    std::string text = fmt("Fastest: {}, at {} with {} registers", label_of(point.recipe),
                           with_unit(*value_of(point, rate), rate), point.resources.value_or(Resources{}).registers);
    if (point.occupancy) text += fmt(" and {} occupancy", format_percent(point.occupancy->fraction));
    const auto uncapped = std::ranges::find_if(results.points, [&](const Point& other) {
        return other.recipe == point.recipe.series() && other.status == Status::ok && other.times;
    });
    if (!point.recipe.cap || uncapped == results.points.end()) return text + ".";
    const double gain = (uncapped->times->median_ms / point.times->median_ms) - 1;
    if (gain <= point.times->relative_spread() + uncapped->times->relative_spread())
        return text + "; no cap is as fast, within the spread.";
    return fmt("{}; {} faster than with no cap.", text, format_percent(gain));
}

}  // namespace spillway
