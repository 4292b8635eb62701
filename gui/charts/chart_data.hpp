#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/results/measures.hpp"

namespace spillway::gui {

// What a chart shows, apart from how it is drawn.

enum class Ticks {
    decimal,
    whole,
    percent,
    powers_of_two,
    logarithmic,  // positions are logarithms to base 10
};

struct Axis {
    std::string title;
    Ticks ticks = Ticks::decimal;
    std::optional<double> no_cap_at;  // on an axis of caps, beyond the largest
    bool is_shared = false;           // the panel before has its title and numbers
};

[[nodiscard]] Axis axis_for(Measure measure);

struct Mark {
    std::vector<std::size_t> points;  // several if identical builds fall on one spot
    std::size_t series = 0;
    double x = 0;
    double y = 0;
    std::optional<Interval> x_spread;
    std::optional<Interval> y_spread;
    std::string label;
    std::string details;
    bool spills = false;
    bool is_wrong = false;  // its output was
    bool is_best = false;
    bool is_padded = false;
    bool is_as_written = false;
};

enum class Stroke { solid, dashed, faint, ghost };

struct Curve {
    std::size_t series = 0;
    Stroke stroke = Stroke::solid;
    std::vector<std::pair<double, double>> points;
    std::string label;  // above its last point
};

struct Panel {
    Axis x;
    Axis y;
    std::vector<Mark> marks;
    std::vector<Curve> curves;

    /// With so many marks, the ordinary ones are small dots, and none is drawn aside.
    [[nodiscard]] bool has_dots() const { return marks.size() > 300; }
};

struct HeatCell {
    Mark mark;                    // at a column and a row
    std::optional<double> shade;  // from 0 to 1; none where there is no value
};

struct HeatMap {
    std::string column_title;
    std::vector<std::string> columns;
    std::vector<std::string> rows;
    std::vector<HeatCell> cells;
    bool has_bars = false;  // a cell's shade is its length
};

struct LegendEntry {
    std::optional<Mark> key;
    std::string text;
};

/// It has panels or a heat map.
struct ChartData {
    std::string title;
    std::string footer;
    std::string verdict;  // for an export, as the note is
    std::string note;     // for an export; on screen, the sentence above the chart says it
    std::vector<LegendEntry> legend;
    std::vector<Panel> panels;
    std::optional<HeatMap> heat_map;

    [[nodiscard]] bool is_empty() const;
};

}  // namespace spillway::gui
