#include "app/mcp/answers.hpp"

#include "engine/base/text.hpp"
#include "engine/listing/diff.hpp"
#include "engine/report/optimization_report.hpp"
#include "engine/results/finding_json.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway::mcp {
namespace {

constexpr std::size_t most_listed = 10;

Json usage_json(const Resources& used, const std::optional<Occupancy>& occupancy) {
    return {
        {"registers", used.is_lower_bound ? Json() : Json(used.registers)},
        {"local_bytes", used.is_lower_bound || used.unbounded_stack ? Json() : Json(used.total_frame().stack_bytes)},
        {"spill_bytes", or_null(used.spill_bytes())},
        {"shared_bytes", used.shared_bytes},
        {"occupancy", occupancy ? Json(occupancy->fraction) : Json()}};
}

Json messages_json(const std::vector<Diagnostic>& diagnostics) {
    Json list = Json::array();
    for (const Diagnostic& diagnostic : diagnostics | std::views::take(most_listed))
        list.push_back(to_string(diagnostic));
    return list;
}

Json measured_json(const Point& point) {
    Json object = point.resources ? usage_json(*point.resources, point.occupancy) : Json::object();
    object["time_ms"] = point.times ? Json(point.times->median_ms) : Json();
    return object;
}

}  // namespace

Json answer_for(const SourceReport& report) {
    Json kernels = Json::array();
    for (const auto& [kernel, launch, listings] : report.kernels) {
        Json entry{{"name", unique_name(*report.build, *kernel)}, {"line", kernel->location.line()}};
        entry.update(usage_json(kernel->resources, launch.occupancy));
        entry.update({{"block", launch.config ? Json(to_string(launch.config->block)) : Json()},
                      {"block_guessed", launch.block_is_guessed}});
        if (!launch.problem.empty()) entry["problem"] = launch.problem;
        if (listings.variables) entry["variables"] = variables_json(*listings.variables);
        if (listings.sass) entry["sass"] = listings.code_text();
        kernels.push_back(std::move(entry));
    }
    Json templates = Json::array();
    for (const KernelText& text : report.templates)
        templates.push_back(fmt("{}<{}>", text.name, text.template_parameters));
    return {{"compiles", report.build->succeeded},
            {"compiler", compiler_label(report.build->compiler, report.build->compiler_version)},
            {"arch", report.build->options.arch.name()},
            {"kernels", kernels},
            {"templates_not_instantiated", templates},
            {"messages", messages_json(report.build->diagnostics)}};
}

Json answer_for(const ProfileReport& report) {
    const KernelProfile& profile = report.profile;
    Json answer{{"kernel", report.seen.kernel->name}, {"time_ms", or_null(profile.time_ms)}};
    answer.update(usage_json(report.seen.kernel->resources, report.seen.occupancy));
    answer["why_not_counted"] = profile.counts ? Json() : Json(profile.counts.error().message);
    answer["remarks"] = profile.counts ? profile.counts->remarks : std::vector<std::string>();
    answer["findings"] = Json::array();
    for (const Finding& finding : report.findings | std::views::take(most_listed))
        answer["findings"].push_back(finding_json(finding));
    answer["hottest_lines"] = profile.time ? Json::array() : Json();
    if (profile.time)
        for (const auto& [line, share] : top_lines(*profile.time, most_listed / 2, &TimeShare::charged))
            answer["hottest_lines"].push_back({{"line", to_string(line)}, {"time_share", share}});
    return answer;
}

Json answer_for(const std::array<ComparedBuild, 2>& sides) {
    const auto side_json = [](const ComparedBuild& side) {
        Json object{{"build", side.label}};
        object.update(usage_json(side.inspection.kernel->resources, side.inspection.occupancy));
        object.update({{"time_ms", side.timed.times ? Json(side.timed.times->median_ms) : Json()},
                       {"status", status_names[side.timed.status]},
                       {"problem", text_or_null(side.timed.problem)}});
        return object;
    };
    const BuildsReport report = compare_builds(sides[0], sides[1], Listed::sass);
    return {{"a", side_json(sides[0])},
            {"b", side_json(sides[1])},
            {"instructions", describe(report.rows)},
            {"mix", describe(report.mix, most_listed)}};
}

Json answer_for(const Optimization& optimization) {
    Json kernels = Json::array();
    for (const KernelOptimization& kernel : optimization.kernels)
        kernels.push_back({{"name", kernel.name},
                           {"speedup", or_null(kernel.speedup)},
                           {"speedup_in_program", kernel.in_program ? Json(kernel.in_program->speedup()) : Json()},
                           {"summary", join(sentences_on(kernel), " ")},
                           {"assumes", assumptions_of(kernel)}});
    return {{"kernels", kernels},
            {"patch", text_or_null(optimization.patch)},
            {"patch_folder", optimization.folder.native()}};
}

Json answer_for(const ProgramSurvey& survey) {
    const CaptureReport& report = survey.report;
    Json kernels = Json::array();
    for (const auto& [recorded, place] : std::views::zip(report.recorded, survey.headrooms)) {
        const KernelUse& use = *std::ranges::find(report.kernels, recorded.symbol, &KernelUse::symbol);
        kernels.push_back(
            {{"name", shortened_name(without_parameters(readable_signature(recorded.symbol)))},
             {"time_share", report.all_kernels_ns() > 0
                                ? Json(static_cast<double>(use.total_ns) / static_cast<double>(report.all_kernels_ns()))
                                : Json()},
             {"file", place.source ? Json(place.source->file.native()) : Json()},
             {"capture", recorded.launches.empty() ? Json() : Json(recorded.launches.front().path.native())},
             {"problem", text_or_null(recorded.problem)}});
    }
    return {{"kernels", kernels}, {"exit_status", report.end.status}};
}

Json answer_for(const EditOutcome& outcome) {
    Json answer{{"verdict", edit_verdict_names[outcome.verdict]},
                {"reason", text_or_null(outcome.reason)},
                {"speedup", or_null(outcome.speedup)}};
    if (outcome.verdict == EditVerdict::does_not_compile) answer["messages"] = messages_json(outcome.diagnostics);
    if (!outcome.original) return answer;
    const Point& point = outcome.attempt.points.front();
    answer.update({{"original", measured_json(outcome.original->points.front())}, {"edited", measured_json(point)}});
    if (outcome.launch_speedups.size() > 1) answer["speedup_by_launch"] = outcome.launch_speedups;
    for (const Check check : outcome.speedup ? point.checks : std::vector<Check>())
        answer["checks_passed"].push_back(check_names[check]);
    answer["remarks"] = outcome.remarks;
    return answer;
}

}  // namespace spillway::mcp
