#include "app/cli/capture.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "engine/base/text.hpp"
#include "engine/report/code_tables.hpp"
#include "engine/results/json.hpp"
#include "engine/sweep/profiling.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

Json traffic_json(const Traffic& traffic, std::uint64_t Traffic::* part) {
    return traffic.requests > 0 ? Json(traffic.*part) : Json();
}

Json named_json(const std::vector<NamedCount>& counts) {
    Json object = Json::object();
    for (const auto& [name, count] : counts) object[name] = count;
    return object;
}

Json counts_json(const Counts& counts) {
    Json object{{"flops", counts.flops()},
                {"flops_by_precision", Json::object()},
                {"matrix_flops", named_json(counts.matrix_flops)},
                {"integer_operations", counts.integer_operations},
                {"global_load_bytes", counts.global_load_bytes},
                {"global_store_bytes", counts.global_store_bytes},
                {"not_understood", named_json(counts.not_understood)}};
    for (const FloatWork& part : counts.arithmetic)
        object["flops_by_precision"][precision_names[part.precision]] = {
            {"flops", part.flops()}, {"adds", part.adds},     {"multiplies", part.multiplies},
            {"fmas", part.fmas},     {"others", part.others}, {"matrix_flops", part.matrix_flops}};
    return object;
}

Json line_json(const LineCounts& line) {
    return {{"executions", line.executions},
            {"warp_instructions", line.warp_instructions},
            {"active_lanes", or_null(line.active_lanes())},
            {"flops", line.flops},
            {"conflict_degree", or_null(line.shared.ratio())},
            {"sectors", traffic_json(line.global, &Traffic::cost)},
            {"fewest_sectors", traffic_json(line.global, &Traffic::least)}};
}

std::string as_json(const Inspection& seen, const Result<Gpu>& gpu, const Result<Counts>& counts,
                    const std::vector<Finding>& findings) {
    const Build& build = *seen.build;
    Json root{{"format", json_format},
              {"kernel", unique_name(build, *seen.kernel)},
              {"device", counts ? Json(gpu->name) : Json()},
              {"compiler", compiler_names[build.compiler]},
              {"compiler_version", build.compiler_version},
              {"arch", build.options.arch.name()},
              {"cap", or_null(build.options.cap)},
              {"why_not_counted", counts ? Json() : Json(counts.error().message)}};
    const Counts known = counts.value_or(Counts{});
    merge(root, counts_json(known), counts.has_value());
    root["remarks"] = known.remarks;
    root["lines"] = by_source_line(known.lines, line_json, [](LineCounts& sum, const LineCounts& more) {
        sum += more;
        return true;
    });
    root["findings"] = Json::array();
    for (const Finding& finding : findings) {
        Json entry{{"kind", finding_names[finding.kind]}, {"title", title_of(finding.kind)}};
        entry.update(location_json(finding.location));
        entry.update({{"evidence", finding.evidence}, {"advice", finding.advice}});
        root["findings"].push_back(entry);
    }
    return json_text(root);
}

std::string profile_text(const Inspection& seen, const Result<Counts>& counts, const std::vector<Finding>& findings) {
    std::string text = counts ? fmt("{}: {}\n\n{}\n", seen.kernel->name, describe(*counts),
                                    to_text(lines_table(*counts, seen.job.source)))
                              : "";
    for (const Finding& finding : findings)
        text += fmt("{}:{}: {}. {}\n    {}\n", finding.location.file(seen.job.source.path).filename().string(),
                    finding.location.line(), title_of(finding.kind), finding.evidence, finding.advice);
    return findings.empty() ? text + (counts ? "No findings.\n" : "No static findings. Run on a GPU for the rest.\n")
                            : text;
}

}  // namespace

Result<int> profile(const Arguments& typed, const std::stop_token& stop) {
    SPILLWAY_LET(launcher, chosen_launcher(typed.source, stop));
    SPILLWAY_LET(arguments, after_running_main(typed, launcher, stop));
    const bool launches = !arguments.sweep.no_launch;
    const Result<Gpu> gpu = launches || arguments.source.arch.empty() ? chosen_gpu(launcher, arguments.source, stop)
                                                                      : fail(ErrorKind::missing, "");
    SPILLWAY_LET(job, load_chosen_job(arguments.source, gpu));
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(seen, inspect_kernel(pool, job, stop));
    const auto target = gpu ? std::optional(Target{*gpu}) : std::nullopt;
    SPILLWAY_TRY(
        spillway::inspect(pool, job, Inspection(seen), target, stop, [&](const Inspection& now) { seen = now; }));

    tell(seen.guard_notes);
    for (const std::string& note :
         seen.kernel->resources.is_lower_bound ? figure_notes(*seen.kernel) : std::vector<std::string>())
        tell(note);
    const Result<Counts> counts =
        !launches ? fail(ErrorKind::missing, "Launches were turned off.")
                  : gpu.and_then([&](const Gpu& found) { return profile_job(pool, launcher, job, found, stop); });
    if (stop.stop_requested()) return cancelled();
    const auto findings = findings_on(seen, gpu ? &*gpu : nullptr, counts ? &*counts : nullptr, std::nullopt);
    print(arguments.json ? as_json(seen, gpu, counts, findings) : profile_text(seen, counts, findings));
    if (counts || !launches) return exit_done;
    return fail(counts.error().kind, "Nothing was counted. " + counts.error().message +
                                         (gpu ? "" : " For the static findings alone, add --no-launch."));
}

}  // namespace spillway::cli
