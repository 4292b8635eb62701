#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/job/inspection.hpp"
#include "gui/session/profiler.hpp"

namespace spillway::gui {

/// A few characters beside a source line.
struct GutterCell {
    std::string text;
    std::string about;
    double heat = 0;  // from 0 to 1
    bool is_alarming = false;
    std::vector<double> bar_parts;  // in place of `heat`
    bool operator==(const GutterCell&) const = default;
};

using GutterColumn = std::map<int, GutterCell>;

/// What the build says about the source's lines, which count from 1.
struct LineMarks {
    std::set<int> with_code;
    GutterColumn local;      // why the line goes to local memory
    GutterColumn registers;  // its most live ones
    GutterColumn counts;     // from a profile
    bool operator==(const LineMarks&) const = default;
};

/// For a header, or for "" the source, whose lines answer for the code that is inlined at them too.
[[nodiscard]] LineMarks marks_of(const Inspection& inspection, const std::string& file);

/// Where there is no time, issue cycles stand in for it.
[[nodiscard]] GutterColumn marks_of(const KernelProfile& profile, LineFigure figure, const std::string& file);

}  // namespace spillway::gui
