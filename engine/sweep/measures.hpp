#pragma once

#include "engine/sweep/results.hpp"

namespace spillway {

/// Something that a point can be charted or sorted by.
enum class Measure {
    gflops,
    gbps,
    items,
    time,
    occupancy,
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
                                                           {Measure::occupancy, "occupancy"},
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

struct Interval {
    double low = 0;
    double high = 0;
};

/// Between the quartiles, for a measure that comes from the time.
[[nodiscard]] std::optional<Interval> spread_of(const Point& point, Measure measure);

/// The first of GFLOP/s, GB/s and items a second for which the work is declared, or else time.
[[nodiscard]] Measure rate_of(const Results& results);

/// The sound point with the highest rate, or the shortest time. Those with unused shared memory are not in the race.
[[nodiscard]] std::optional<std::size_t> best_point(const Results& results);

/// What the points with unused shared memory say of the best point's series, or else of the first that has any.
[[nodiscard]] std::string occupancy_alone(const Results& results);

/// One sentence on the best point, or on why there is none.
[[nodiscard]] std::string summary_of(const Results& results);

}  // namespace spillway
