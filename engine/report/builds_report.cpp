#include "engine/report/builds_report.hpp"

#include "engine/base/text.hpp"
#include "engine/results/json.hpp"
#include "engine/results/resource_columns.hpp"

namespace spillway {
namespace {

Json side_json(const ComparedBuild& side) {
    const Inspection& seen = side.inspection;
    Json object{
        {"file", seen.job.source.path.string()}, {"kernel", seen.kernel->name}, {"cap", or_null(seen.job.options.cap)}};
    object["arch"] = seen.build->options.arch.name();
    object["compiler_version"] = seen.build->compiler_version;
    add_resources(object, seen.kernel->resources);
    add_occupancy(object, seen.occupancy);
    object["time_ms"] = side.timed.times ? Json(side.timed.times->median_ms) : Json();
    object["status"] = status_names[side.timed.status];
    object["problem"] = text_or_null(side.timed.problem);
    return object;
}

Table figures_table(const BuildsReport& report) {
    std::vector<Change> changes = changes_in_resources(report.a.inspection, report.b.inspection);
    changes.push_back(change_in_time(report.a.timed.times, report.b.timed.times));
    for (const auto& [kind, old_count, new_count] : report.mix)
        if (old_count != new_count)
            changes.push_back(
                {kind, std::to_string(old_count), std::to_string(new_count), fmt("{:+}", new_count - old_count)});
    Table table{{{}, {"A"}, {"B"}, {.name = "change", .placeholder = ""}}};
    for (const Change& change : changes)
        table.rows.push_back({{{change.name}, {change.before, 0}, {change.after, 0}, {change.difference}}});
    return table;
}

}  // namespace

BuildsReport compare_builds(const ComparedBuild& a, const ComparedBuild& b, Listed listed) {
    const auto listing = listed == Listed::ptx ? &Inspection::ptx : &Inspection::sass;
    const Listing& before = *(a.inspection.*listing);
    const Listing& after = *(b.inspection.*listing);
    return {a, b, listed, before, after, diff_listings(before, after), instruction_mix(before, after)};
}

Json builds_report_json(const BuildsReport& report) {
    const Build& build = *report.a.inspection.build;
    Json rows = Json::array();
    for (const auto& [difference, old_row, new_row] : report.rows)
        rows.push_back({{"difference", difference_names[difference]},
                        {"a", old_row ? Json(report.before[*old_row].text) : Json()},
                        {"b", new_row ? Json(report.after[*new_row].text) : Json()}});
    Json mix = Json::array();
    for (const auto& [kind, before, after] : report.mix) mix.push_back({{"kind", kind}, {"a", before}, {"b", after}});
    return {{"format", json_format},
            {"compiler", compiler_names[build.compiler]},
            {"compiler_version", build.compiler_version},
            {"arch", build.options.arch.name()},
            {"listing", report.listed == Listed::ptx ? "ptx" : "sass"},
            {"a", side_json(report.a)},
            {"b", side_json(report.b)},
            {"summary", describe(report.rows)},
            {"mix", std::move(mix)},
            {"rows", std::move(rows)}};
}

std::string builds_report_text(const BuildsReport& report) {
    const auto target_of_side = [](const ComparedBuild& side) {
        const Build& build = *side.inspection.build;
        return fmt("{}, {}", compiler_label(build.compiler, build.compiler_version), build.options.arch.name());
    };
    const std::string first = target_of_side(report.a);
    const std::string second = target_of_side(report.b);
    std::string problems;
    for (const auto& [name, side] : {std::pair{"A", &report.a}, {"B", &report.b}})
        if (!side->timed.problem.empty())
            problems +=
                fmt("{} {}: {}\n", name, side->timed.status == Status::ok ? "has not passed every check" : "failed",
                    side->timed.problem);
    return fmt("A  {}\nB  {}\n{}\n\n{}{}\n{} instructions: {}\n{}", report.a.label, report.b.label,
               first == second ? first : fmt("A with {}; B with {}", first, second), to_text(figures_table(report)),
               problems, report.listed == Listed::ptx ? "PTX" : "SASS", describe(report.rows),
               to_text(report.rows, report.before, report.after));
}

}  // namespace spillway
