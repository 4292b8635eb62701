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
    std::optional<std::size_t> point;  // that a click picks
    std::size_t series = 0;
    double x = 0;
    double y = 0;
    std::optional<Interval> x_spread;
    std::optional<Interval> y_spread;
    std::string label;
    std::string summary;  // one line, for a list of marks that coincide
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

/// With more marks in view, the ordinary ones are small dots.
inline constexpr std::size_t most_full_marks = 300;

struct Panel {
    Axis x;
    Axis y;
    std::vector<Mark> marks;
    std::vector<Curve> curves;
    bool merges_marks = true;  // not where each mark already stands for several things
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
