#include "gui/session/lesson_figures.hpp"

#include <QRegularExpression>

#include "engine/base/text.hpp"
#include "engine/results/measures.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {

std::optional<std::string> lesson_figure(const Results& results, const LessonLink& link, std::string_view title) {
    if (title == "GPU")
        return results.gpu.transform([](const Gpu& gpu) { return replace_all(gpu.name, "NVIDIA ", ""); });
    const auto swept = std::ranges::find(results.points, link.build, &Point::configuration);
    const bool is_as_written = results.default_point && results.default_point->configuration == link.build;
    const Point* point = swept != results.points.end() ? &*swept : is_as_written ? &*results.default_point : nullptr;
    if (point == nullptr) return std::nullopt;
    if (title == "spill time" || stall_names.parse(title)) {
        if (!point->profile) return std::nullopt;
        const TimeShare& whole = point->profile->whole;
        return format_share(title == "spill time" ? whole.spills : whole.in(*stall_names.parse(title)));
    }
    if (title == "occupancy")
        return point->occupancy.transform(
            [](const Occupancy& known) { return replace_all(format_percent(known.fraction), "%", ""); });
    const auto measure = make_names<Measure>({{Measure::registers, "registers"},
                                              {Measure::stack, "local bytes"},
                                              {Measure::spill_stores, "bytes of spill stores"},
                                              {Measure::time, "recorded ms"},
                                              {rate_of(results), "recorded rate"}})
                             .parse(title);
    return measure.and_then([&](Measure which) { return value_of(*point, which); }).transform(format_number);
}

std::optional<QString> with_figures_of(const Results& results, const QString& lesson) {
    static const QRegularExpression figure_link(R"re(\[([^\]]+)\]\((\?[^ )]*) "([^"]+)"\))re");
    QString filled;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : figure_link.globalMatch(lesson)) {
        const auto link = parse_lesson_link(match.captured(2));
        if (!link || link->calculation) continue;
        const auto figure = lesson_figure(results, *link, match.captured(3).toStdString());
        if (!figure) return std::nullopt;
        filled += lesson.mid(done, match.capturedStart(1) - done) +
                  qs(*figure).remove(QRegularExpression(R"([\[\]<>\\*_`])"));
        done = match.capturedEnd(1);
    }
    return filled + lesson.mid(done);
}

}  // namespace spillway::gui
