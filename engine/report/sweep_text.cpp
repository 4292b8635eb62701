#include "engine/report/sweep_text.hpp"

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

}  // namespace spillway
