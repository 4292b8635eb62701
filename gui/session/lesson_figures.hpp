#pragma once

#include "engine/results/results.hpp"
#include "gui/session/lesson_link.hpp"

namespace spillway::gui {

/// What a lesson's link with this title stands for, written as the table of points has it. None if the results lack it.
[[nodiscard]] std::optional<std::string> lesson_figure(const Results& results, const LessonLink& link,
                                                       std::string_view title);

/// The lesson with each figure taken from the results. None if they lack one.
[[nodiscard]] std::optional<QString> with_figures_of(const Results& results, const QString& lesson);

}  // namespace spillway::gui
