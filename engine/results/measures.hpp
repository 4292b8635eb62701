#pragma once

#include "engine/results/results.hpp"

namespace spillway {

/// Something that a point can be charted or sorted by.
enum class Measure {
    gflops,
    gbps,
    items,
    time,
    dram,
    occupancy,
    achieved_occupancy,
    registers,
    cap,
    block,
    shared,
    stack,
    spill_stores,
    spill_loads
};
inline constexpr auto measure_names = make_names<Measure>({{Measure::gflops, "gflops"},
                                                           {Measure::gbps, "gbps"},
                                                           {Measure::items, "items"},
                                                           {Measure::time, "time"},
                                                           {Measure::dram, "dram"},
                                                           {Measure::occupancy, "occupancy"},
                                                           {Measure::achieved_occupancy, "achieved-occupancy"},
                                                           {Measure::registers, "registers"},
                                                           {Measure::cap, "cap"},
                                                           {Measure::block, "block"},
                                                           {Measure::shared, "shared"},
                                                           {Measure::stack, "stack"},
                                                           {Measure::spill_stores, "spill-stores"},
                                                           {Measure::spill_loads, "spill-loads"}});

/// "Occupancy".
[[nodiscard]] std::string title_of(Measure measure);
/// "Occupancy (%)".
[[nodiscard]] std::string axis_title(Measure measure);

/// In the axis title's unit. None if it was not measured, and for no cap.
[[nodiscard]] std::optional<double> value_of(const Point& point, Measure measure);

/// Between the quartiles, for a measure that comes from the time.
[[nodiscard]] std::optional<Interval> spread_of(const Point& point, Measure measure);

/// "36,367 GFLOP/s", "3.78 ms".
[[nodiscard]] std::string with_unit(double value, Measure measure);

/// The first of GFLOP/s, GB/s and items a second for which the work is declared; then GFLOP/s as counted; then time.
[[nodiscard]] Measure rate_of(const Results& results);

/// The rate, unless that is GFLOP/s and the variants do different amounts of arithmetic: then time.
[[nodiscard]] Measure deciding_measure(const Results& results);

/// Whether it may be chosen as fastest: it passed, has its own time and no padding, and has the first variant's output.
[[nodiscard]] bool is_contender(const Point& point);

/// The contender that is best by the deciding measure, whatever checks it has yet to pass.
[[nodiscard]] std::optional<std::size_t> leading_point(const Results& results);

/// The best of those that are not withheld; within 0.3% of that, one that needs no cap or no edit.
[[nodiscard]] std::optional<std::size_t> best_point(const Results& results);

}  // namespace spillway
