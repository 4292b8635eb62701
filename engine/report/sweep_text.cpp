#include "engine/report/sweep_text.hpp"

#include <cmath>
#include <numeric>

#include "engine/base/text.hpp"
#include "engine/report/capture_text.hpp"
#include "engine/report/profile_tables.hpp"
#include "engine/report/sweep_tables.hpp"
#include "engine/results/verdict.hpp"
#include "engine/sweep/recommendation.hpp"

namespace spillway {

std::vector<std::string> conclusions_of(const Results& results) {
    const std::string flags = recommendation_for(results).value_or(Recommendation{}).flags;
    std::vector<std::string> sentences{against_the_capture(results), occupancy_alone(results), basis_of(results),
                                       flags.empty() ? "" : "Compiler flags of the fastest point: " + flags};
    std::erase(sentences, "");
    return sentences;
}

std::string sweep_text(const Results& results) {
    Table points = points_table(results, PointsLayout::resources_first);
    std::string of_search;
    if (results.is_search() && has_times(results)) {
        constexpr std::size_t most_shown = 15;
        std::vector<std::size_t> order(points.rows.size());
        std::ranges::iota(order, std::size_t{0});
        std::ranges::stable_sort(order, {},
                                 [&](std::size_t i) { return cost_of(results.points[i]).value_or(HUGE_VAL); });
        const std::vector<TableRow> rows = std::exchange(points.rows, {});
        for (const std::size_t i : order | std::views::take(most_shown)) points.rows.push_back(rows[i]);
        if (rows.size() > most_shown)
            of_search = fmt("These are the fastest of {} points; --csv writes them all.\n", rows.size());
        if (const auto effects = parameter_effects(results); !effects.empty())
            of_search += fmt("\nWhich parameters matter, as the search's model estimates it:\n{}\n",
                             to_text(effects_table(effects)));
    }
    std::string text = fmt("{}: {}\n{}{}", subject_of(results), provenance(results), to_text(points), of_search);
    for (const auto& sections : {spills_tables(results), profile_sections(results)})
        for (const ReportSection& section : sections)
            text += fmt("\n{}{}", to_text(section), &section == &sections.back() ? "\n" : "");
    for (const std::string& sentence : conclusions_of(results)) text += sentence + "\n";
    return text + summary_of(results) + "\n";
}

std::string sweep_log(const Results& results) {
    constexpr std::size_t most_failures = 100;
    std::vector<std::string> lines{fmt("{}  {}: {}", results.created, subject_of(results), provenance(results))};
    for (const auto& guess : results.guesses) lines.push_back("Guessed: " + guess);
    std::size_t failures = 0;
    for (const Point& point : results.points)
        if (!point.cause.empty() && point.status != Status::not_launched && ++failures <= most_failures)
            lines.push_back(label_of(point.configuration) + ": " + point.cause);
    if (failures > most_failures) lines.push_back(fmt("{} more failed; the table says why.", failures - most_failures));
    lines.insert(lines.end(), results.remarks.begin(), results.remarks.end());
    if (!results.printed.empty()) lines.push_back(describe_printed(results.printed));
    lines.push_back(summary_of(results));
    return join(lines, "\n") + "\n";
}

std::string describe_printed(const std::string& printed) {
    return "One launch printed:\n" + printed;
}

}  // namespace spillway
