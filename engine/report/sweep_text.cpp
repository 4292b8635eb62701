#include "engine/report/sweep_text.hpp"

#include "engine/base/text.hpp"
#include "engine/report/capture_text.hpp"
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
    std::string text = fmt("{}: {}\n{}", subject_of(results), provenance(results),
                           to_text(points_table(results, PointsLayout::resources_first)));
    for (const auto& [title, table] : spills_tables(results)) text += fmt("\n{}:\n{}\n", title, to_text(table));
    for (const std::string& sentence : conclusions_of(results)) text += sentence + "\n";
    return text + summary_of(results) + "\n";
}

}  // namespace spillway
