#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/sweep/inspection.hpp"

namespace spillway::gui {

/// A few characters beside a source line.
struct GutterCell {
    std::string text;
    std::string about;
    double heat = 0;  // from 0 to 1
    bool is_alarming = false;
    bool operator==(const GutterCell&) const = default;
};

using GutterColumn = std::map<int, GutterCell>;

/// What the build says about the source's lines, which count from 1.
struct LineMarks {
    std::set<int> with_code;
    GutterColumn local;    // why the line goes to local memory
    GutterColumn figures;  // its most live registers
    bool operator==(const LineMarks&) const = default;
};

[[nodiscard]] LineMarks marks_of(const Inspection& inspection);

}  // namespace spillway::gui
