#include "app/cli/sweep_report.hpp"

#include <algorithm>

#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/sweep/measures.hpp"
#include "engine/sweep/offer.hpp"
#include "engine/sweep/spill_map.hpp"

namespace spillway::cli {
namespace {

std::string points_table(const Results& results) {
    const Measure rate = rate_of(results);
    const bool has_hardware =
        std::ranges::any_of(results.points, [](const Point& point) { return point.hardware.has_value(); });
    const bool has_shared =
        std::ranges::any_of(results.points, [](const Point& point) { return point.recipe.edit.spills_to_shared; });
    const auto heading_if = [&](const char* heading, const auto& has_value) {
        return std::ranges::any_of(results.points, has_value, &Point::recipe) ? heading : "";
    };
    std::vector<Row> rows{{heading_if("variant", [](const Recipe& recipe) { return !program_label(recipe).empty(); }),
                           heading_if("block", [](const Recipe& recipe) { return recipe.block.has_value(); }), "cap",
                           heading_if("unused shared", [](const Recipe& recipe) { return recipe.padding_bytes > 0; }),
                           "registers", "stack B", "spill st B", "spill ld B", has_shared ? "shared KiB" : "",
                           "occupancy", has_hardware ? "achieved" : "", has_hardware ? "DRAM MB" : "", "ms", "spread",
                           rate == Measure::time ? "" : title_of(rate), "status", "notes"}};
    for (const Point& point : results.points) {
        const Recipe& recipe = point.recipe;
        const auto cell = [&](Measure measure) {
            const auto value = value_of(point, measure).transform(format_number);
            const bool is_linked_figure =
                measure == Measure::registers || measure == Measure::stack || measure == Measure::shared;
            return value && is_linked_figure ? point.resources->marked(*value) : value.value_or("-");
        };
        rows.push_back({program_label(recipe), recipe.block ? to_string(*recipe.block) : "", to_string(recipe.cap),
                        recipe.padding_bytes > 0 ? format_bytes(recipe.padding_bytes) : "", cell(Measure::registers),
                        cell(Measure::stack), cell(Measure::spill_stores), cell(Measure::spill_loads),
                        has_shared ? cell(Measure::shared) : "",
                        point.occupancy ? format_percent(point.occupancy->fraction) : "-",
                        has_hardware ? replace_all(cell(Measure::achieved_occupancy) + "%", "-%", "-") : "",
                        has_hardware ? cell(Measure::dram) : "", cell(Measure::time),
                        point.times.and_then(&Times::relative_spread).transform(format_percent).value_or("-"),
                        rate == Measure::time ? "" : cell(rate), status_names[point.status], comments_on(point)});
    }
    return table(rows, "lrrrrrrrrrrrrrrll");
}

std::string spill_table(const Results& results, const Recipe& program) {
    const SpillMap map = spill_map(results, program);
    if (map.rows.empty()) return {};
    std::vector<Row> rows{{"line", "cause", "first at cap"}};
    for (const std::size_t point : map.points) rows[0].push_back(to_string(results.points[point].recipe.cap));
    rows[0].emplace_back("source");
    SourceTexts texts(results.source);
    for (const SpillRow& entry : map.rows) {
        Row& row = rows.emplace_back(Row{entry.location.is_known() ? to_string(entry.location) : "?",
                                         cause_names[entry.cause], to_string(entry.first_cap)});
        for (const int accesses : entry.accesses) row.push_back(accesses > 0 ? std::to_string(accesses) : ".");
        row.push_back(texts.line_at(entry.location));
    }
    const std::string name = program_label(program);
    return fmt("\nLocal loads and stores in the code{}, by cap:\n{}\n", name.empty() ? "" : " of " + name,
               table(rows, "rlr" + std::string(map.points.size(), 'r') + "l"));
}

}  // namespace

std::string sweep_text(const Results& results) {
    std::string text = fmt("{}: {}\n{}", subject_of(results), provenance(results), points_table(results));
    std::vector<Recipe> mapped;
    for (const Point& point : results.points)
        if (point.local_uses && !std::ranges::contains(mapped, point.recipe.program()))
            text += spill_table(results, mapped.emplace_back(point.recipe.program()));
    const std::string flags = plain_offer(results).value_or(Offer{}).flags;
    for (const std::string& sentence : {occupancy_alone(results), basis_of(results),
                                        flags.empty() ? "" : "The flags of the fastest: " + flags, summary_of(results)})
        if (!sentence.empty()) text += sentence + "\n";
    return text;
}

}  // namespace spillway::cli
