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
#include "engine/report/builds_report.hpp"
#include "engine/results/json.hpp"
#include "engine/sweep/comparison.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

Result<ComparedBuild> compile_side(CompilePool& pool, const SourceArguments& source, const Job& job, bool as_ptx,
                                   const std::stop_token& stop) {
    SPILLWAY_LET(inspection, inspect_kernel(pool, job, stop));
    if (!as_ptx) {
        SPILLWAY_LET(sass, list_sass(pool.toolchain(), *inspection.build, *inspection.kernel, stop));
        inspection.sass = std::make_shared<const Listing>(std::move(sass));
    }
    Configuration configuration{job.options.cap, source.variant};
    for (const std::string& text : source.defines) set_defines(configuration.defines, {*parse_define(text)});
    return ComparedBuild{fmt("{}: {}, {}{}{}", side_name(source), inspection.kernel->name, label_of(configuration),
                             source.flags.empty() ? "" : ", ", join(source.flags, " ")),
                         std::move(inspection)};
}

Result<std::array<ComparedBuild, 2>> compile_sides(CompilePool& pool, CompilePool& second_pool,
                                                   const Arguments& arguments, const Result<Gpu>& gpu,
                                                   const std::stop_token& stop) {
    const auto sources = sources_of(arguments);
    SPILLWAY_LET(a, load_chosen_job(sources[0], gpu));
    SPILLWAY_LET(b, load_chosen_job(sources[1], gpu));
    std::array jobs{a, b};
    std::ignore = compile_with_one_compiler(pool, jobs, stop);
    const auto side = [&](std::size_t i) {
        return compile_side(i == 0 ? pool : second_pool, sources.at(i), jobs.at(i), arguments.inspect.ptx, stop);
    };
    auto pending = std::async(std::launch::async, side, 1);
    SPILLWAY_LET(first, side(0));
    SPILLWAY_LET(second, pending.get());
    return std::array{std::move(first), std::move(second)};
}

}  // namespace

Result<int> diff(const Arguments& arguments, const std::stop_token& stop) {
    if (names_project({arguments.source.file}, arguments.source) || is_project(arguments.diff.second.file))
        return diff_projects(arguments, stop);
    if (!has_two_sides(arguments))
        return bad_input("Name a second file, or say how the second build differs, as with --cap-b or --variant-b.");
    SPILLWAY_LET(launcher, chosen_launcher(arguments.source, stop));
    const bool launches = !arguments.sweep.no_launch;
    const Result<Gpu> gpu =
        launches || arguments.source.arch.empty() ? chosen_gpu(launcher, arguments.source, stop) : Gpu{};
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(second_toolchain, find_toolchain(second_toolkit(arguments)));
    CompilePool second_pool(second_toolchain);
    SPILLWAY_LET(sides, compile_sides(pool, second_pool, arguments, gpu, stop));
    if (launches && gpu && !arguments.diff.second_toolkit.empty()) {
        tell("No times. Builds of two toolkits are not timed against each other.");
    } else if (launches && gpu) {
        const auto timed = time_pair(pool, launcher, sides[0].inspection.job, sides[1].inspection.job, *gpu, stop);
        if (stop.stop_requested()) return cancelled();
        if (timed) std::tie(sides[0].timed, sides[1].timed) = *timed;
        if (!timed) tell("No times. " + timed.error().message);
    }
    const BuildsReport report = compare_builds(sides[0], sides[1], arguments.inspect.ptx ? Listed::ptx : Listed::sass);
    print(arguments.json ? json_text(builds_report_json(report)) : builds_report_text(report));
    return exit_done;
}

}  // namespace spillway::cli
