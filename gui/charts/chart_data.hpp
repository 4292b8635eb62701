#pragma once

#include "engine/sweep/measures.hpp"

/// What a chart shows, apart from how it is drawn.
namespace spillway::gui {

/// What the user chose; none for the usual.
struct Axes {
    std::optional<Measure> x;
    std::optional<Measure> y;
};

struct Mark {
    std::vector<std::size_t> points;  // several if identical builds fall on one spot
    std::size_t series = 0;
    double x = 0;
    double y = 0;
    std::optional<Interval> x_spread;
    std::optional<Interval> y_spread;
    std::string label;
    bool spills = false;
    bool is_wrong = false;  // its output was
    bool is_best = false;
};

struct Panel {
    Measure x = Measure::occupancy;
    Measure y = Measure::gflops;
    std::vector<Mark> marks;
    std::optional<double> no_cap_at;  // on an axis of caps, beyond the largest
};

struct ChartData {
    std::string title;
    std::string footer;
    std::string why_no_times;
    std::vector<std::string> series;  // their names; one with none if nothing was varied
    std::vector<Panel> panels;

    [[nodiscard]] bool has(bool Mark::* property) const;
    [[nodiscard]] bool is_empty() const;
};

/// Usually the rate against occupancy; with no times, registers, spills and occupancy against the cap.
[[nodiscard]] ChartData chart_data(const Results& results, const Axes& axes = {});

/// The marks that a series' line joins: at each x, the best sound one.
[[nodiscard]] std::vector<const Mark*> line_through(const Panel& panel, std::size_t series);

/// All that is known of a point, a fact to a line.
[[nodiscard]] std::string point_details(const Point& point);

}  // namespace spillway::gui
