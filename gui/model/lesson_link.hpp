#pragma once

#include <QString>
#include <optional>
#include <string>

#include "engine/occupancy/occupancy.hpp"
#include "engine/sweep/recipe.hpp"

namespace spillway::gui {

/// What a link brings into view.
enum class View { sass, ptx, sass_diff, ptx_diff, peak, barrier, findings, spills, variants, occupancy, chart };

struct Calculation {
    int capability = 90;
    BlockDemand demand;
    bool operator==(const Calculation&) const = default;
};

/// A link of a lesson, such as "?variant=both&against=first&show=sass-diff". docs/samples.md lists the keys.
struct LessonLink {
    std::optional<Recipe> build;
    std::optional<Recipe> baseline;
    std::optional<View> view;
    std::optional<Calculation> calculation;
    std::string recording;
};

[[nodiscard]] Result<LessonLink> parse_lesson_link(const QString& address);

}  // namespace spillway::gui
