#include <array>
#include <future>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "engine/base/text.hpp"
#include "engine/job/input.hpp"
#include "engine/job/launching.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/listing/sass.hpp"
#include "engine/report/code_tables.hpp"
#include "engine/report/table.hpp"
#include "engine/report/table_json.hpp"
#include "engine/results/json.hpp"
#include "engine/sweep/comparison.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

struct Side {
    std::string label;
    Inspection inspection;
    std::optional<Times> times;
};

Result<Side> compile_side(CompilePool& pool, const SourceArguments& source, const Job& job, bool as_ptx,
                          const std::stop_token& stop) {
    SPILLWAY_LET(inspection, inspect_kernel(pool, job, stop));
    if (!as_ptx) {
        SPILLWAY_LET(sass, list_sass(pool.toolchain(), *inspection.build, *inspection.kernel, stop));
        inspection.sass = std::make_shared<const Listing>(std::move(sass));
    }
    Configuration configuration{job.options.cap, source.variant};
    for (const std::string& text : source.defines) set_defines(configuration.defines, {*parse_define(text)});
    return Side{fmt("{}: {}, {}", source.file, inspection.kernel->name, label_of(configuration)),
                std::move(inspection)};
}

Result<std::array<Side, 2>> compile_sides(CompilePool& pool, const Arguments& arguments, const Result<Gpu>& gpu,
                                          const std::stop_token& stop) {
    const auto sources = sources_of(arguments);
    SPILLWAY_LET(a, load_chosen_job(sources[0], gpu));
    SPILLWAY_LET(b, load_chosen_job(sources[1], gpu));
    std::array jobs{a, b};
    std::ignore = compile_with_one_compiler(pool, jobs, stop);
    const auto side = [&](std::size_t i) {
        return compile_side(pool, sources.at(i), jobs.at(i), arguments.inspect.ptx, stop);
    };
    auto pending = std::async(std::launch::async, side, 1);
    SPILLWAY_LET(first, side(0));
    SPILLWAY_LET(second, pending.get());
    return std::array{std::move(first), std::move(second)};
}

Json side_json(const Side& side) {
    const Inspection& seen = side.inspection;
    Json object{
        {"file", seen.job.source.path.string()}, {"kernel", seen.kernel->name}, {"cap", or_null(seen.job.options.cap)}};
    add_resources(object, seen.kernel->resources);
    add_occupancy(object, seen.occupancy);
    object["time_ms"] = side.times ? Json(side.times->median_ms) : Json();
    return object;
}

void report(const Side& a, const Side& b, const Arguments& arguments) {
    const bool as_ptx = arguments.inspect.ptx;
    const Listing& before = *(as_ptx ? a.inspection.ptx : a.inspection.sass);
    const Listing& after = *(as_ptx ? b.inspection.ptx : b.inspection.sass);
    const auto rows = diff_listings(before, after);
    const auto mix = instruction_mix(before, after);
    const Build& build = *a.inspection.build;
    if (arguments.json) {
        Json root{{"format", json_format},
                  {"compiler", compiler_names[build.compiler]},
                  {"compiler_version", build.compiler_version},
                  {"arch", build.options.arch.name()},
                  {"listing", as_ptx ? "ptx" : "sass"},
                  {"a", side_json(a)},
                  {"b", side_json(b)},
                  {"summary", describe(rows)},
                  {"mix", table_json(mix_table(mix))},
                  {"rows", Json::array()}};

        for (const auto& [difference, old_row, new_row] : rows)
            root["rows"].push_back({{"difference", difference_names[difference]},
                                    {"a", old_row ? Json(before[*old_row].text) : Json()},
                                    {"b", new_row ? Json(after[*new_row].text) : Json()}});
        return print(json_text(root));
    }

    std::vector<Change> changes = changes_in_resources(a.inspection, b.inspection);
    changes.push_back(change_in_time(a.times, b.times));
    for (const auto& [kind, old_count, new_count] : mix)
        if (old_count != new_count)
            changes.push_back(
                {kind, std::to_string(old_count), std::to_string(new_count), fmt("{:+}", new_count - old_count)});
    Table table{{{}, {"A"}, {"B"}, {.name = "change", .placeholder = ""}}};
    for (const Change& change : changes)
        table.rows.push_back({{{change.name}, {change.before, 0}, {change.after, 0}, {change.difference}}});
    print(fmt("A  {}\nB  {}\n{}, {}\n\n{}\n{} instructions: {}\n{}", a.label, b.label,
              compiler_label(build.compiler, build.compiler_version), build.options.arch.name(), to_text(table),
              as_ptx ? "PTX" : "SASS", describe(rows), to_text(rows, before, after)));
}

}  // namespace

Result<int> diff(const Arguments& arguments, const std::stop_token& stop) {
    if (names_project({arguments.source.file}, arguments.source) || is_project(arguments.diff.second.file))
        return diff_projects(arguments, stop);
    if (const auto sources = sources_of(arguments); arguments.diff.second.file.empty() && sources[0] == sources[1])
        return bad_input("Name a second file, or say how the second build differs, as with --cap-b or --variant-b.");
    SPILLWAY_LET(launcher, chosen_launcher(arguments.source, stop));
    const bool launches = !arguments.sweep.no_launch;
    const Result<Gpu> gpu =
        launches || arguments.source.arch.empty() ? chosen_gpu(launcher, arguments.source, stop) : Gpu{};
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(sides, compile_sides(pool, arguments, gpu, stop));
    for (Side& side : sides) {
        if (!launches || !gpu) break;
        const auto times = time_job(pool, launcher, side.inspection.job, *gpu, stop);
        if (stop.stop_requested()) return cancelled();
        if (times)
            side.times = *times;
        else
            tell(fmt("No time for {}. {}", side.label, times.error().message));
    }
    report(sides[0], sides[1], arguments);
    return exit_done;
}

}  // namespace spillway::cli
