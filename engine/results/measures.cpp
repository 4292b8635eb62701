#include "engine/results/measures.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"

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
        case Measure::achieved_occupancy: return {"Achieved occupancy", "%"};
        case Measure::dram: return {"DRAM traffic", "MB"};
        case Measure::registers: return {"Registers", "per thread"};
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
    const HardwareCounts hardware = point.hardware.value_or(HardwareCounts{});
    const auto of_frame = [&](auto member) {
        return point.resources.and_then(
            [&](const Resources& used) { return std::optional<int>(used.total_frame().*member); });
    };
    switch (measure) {
        case Measure::occupancy:
            return point.occupancy.transform([](const Occupancy& known) { return known.fraction * 100; });
        case Measure::registers: return point.resources.transform([](const Resources& used) { return used.registers; });
        case Measure::achieved_occupancy:
            return hardware.achieved_occupancy.transform([](double fraction) { return fraction * 100; });
        case Measure::dram:
            return hardware.dram_read_bytes && hardware.dram_write_bytes
                       ? std::optional((*hardware.dram_read_bytes + *hardware.dram_write_bytes) / 1e6)
                       : std::nullopt;
        case Measure::cap: return point.configuration.cap;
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

std::string with_unit(double value, Measure measure) {
    return fmt("{} {}", format_number(value),
               measure == Measure::time ? "ms" : replace_all(title_of(measure), "Million", "million"));
}

Measure rate_of(const Results& results) {
    const auto is_declared = [&](Measure measure) {
        return std::ranges::any_of(results.points, [&](const Point& point) {
            return at_time(point.work, measure, 1) && (measure != Measure::gflops || !point.flops_are_counted);
        });
    };
    for (const Measure measure : {Measure::gflops, Measure::gbps, Measure::items})
        if (is_declared(measure)) return measure;
    return std::ranges::any_of(results.points, &Point::flops_are_counted) ? Measure::gflops : Measure::time;
}

Measure deciding_measure(const Results& results) {
    const Measure rate = rate_of(results);
    if (rate != Measure::gflops) return rate;
    std::vector<double> amounts;
    for (const Point& point : results.points)
        if (is_contender(point)) amounts.push_back(point.work.flops.value_or(0));
    if (results.default_point && results.default_point->times)
        amounts.push_back(results.default_point->work.flops.value_or(0));
    return !amounts.empty() && std::ranges::max(amounts) > 1.001 * std::ranges::min(amounts) ? Measure::time : rate;
}

bool is_contender(const Point& point) {
    return point.status == Status::ok && point.times && !point.same_as && point.configuration.padding_bytes == 0 &&
           !point.has_different_output;
}

namespace {

bool may_be_named(const Point& point) {
    return is_contender(point) && !point.is_withheld;
}

std::optional<std::size_t> best_of(const Results& results, bool (*is_eligible)(const Point&)) {
    const Measure rate = deciding_measure(results);
    std::optional<std::size_t> best;
    double best_score = 0;
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const Point& point = results.points[i];
        const auto value = point.times ? at_time(point.work, rate, point.deciding_times().median_ms) : std::nullopt;
        if (!is_eligible(point) || !value) continue;
        const double score = rate == Measure::time ? -*value : *value;
        if (best && score <= best_score) continue;
        best = i;
        best_score = score;
    }
    return best;
}

}  // namespace

std::optional<std::size_t> leading_point(const Results& results) {
    return best_of(results, is_contender);
}

std::optional<std::size_t> best_point(const Results& results) {
    auto best = best_of(results, may_be_named);
    if (!best) return best;

    const auto changes = [built = built_cap(results.options)](const Configuration& configuration) {
        return (configuration.cap != built ? 1 : 0) + (configuration.edit != KernelEdit{} ? 1 : 0);
    };
    const Point& fastest = results.points[*best];
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const Point& point = results.points[i];
        if (may_be_named(point) && point.work == fastest.work &&
            point.deciding_times().median_ms < 1.003 * fastest.deciding_times().median_ms &&
            changes(point.configuration) < changes(results.points[*best].configuration))
            best = i;
    }
    return best;
}

}  // namespace spillway
