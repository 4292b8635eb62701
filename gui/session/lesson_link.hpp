#pragma once

#include <QString>
#include <optional>
#include <string>

#include "engine/device/occupancy.hpp"
#include "engine/job/configuration.hpp"

namespace spillway::gui {

/// What a link brings into view.
enum class View {
    sass,
    ptx,
    sass_diff,
    ptx_diff,
    peak,
    barrier,
    variables,
    findings,
    spills,
    variants,
    occupancy,
    chart,
    time,
    why
};

struct Calculation {
    int capability = 90;
    BlockDemand demand;
    bool operator==(const Calculation&) const = default;
};

/// A link of a lesson, such as "?variant=both&against=first&show=sass-diff". docs/samples.md lists the keys.
struct LessonLink {
    std::optional<Configuration> build;
    std::optional<Configuration> pinned;
    std::optional<View> view;
    std::optional<Calculation> calculation;
    std::string recording;
};

[[nodiscard]] Result<LessonLink> parse_lesson_link(const QString& address);

}  // namespace spillway::gui
