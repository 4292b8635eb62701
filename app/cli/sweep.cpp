#include "engine/sweep/sweep.hpp"

#include <algorithm>

#include <unistd.h>

#include "app/cli/chart.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "app/cli/sweep_progress.hpp"
#include "app/cli/sweep_report.hpp"
#include "engine/base/text.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/remote/remote.hpp"
#include "engine/source/text_file.hpp"
#include "engine/sweep/measures.hpp"
#include "engine/sweep/offer.hpp"
#include "engine/sweep/profiling.hpp"
#include "engine/sweep/results_file.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/sweep/snapshot.hpp"
#include "gui/charts/chart_export.hpp"

namespace spillway::cli {
namespace {

/// Finds out before the sweep, not after it, that a result would have nowhere to go.
Result<> check_outputs(const Arguments& arguments) {
    if (!arguments.chart.output.empty()) SPILLWAY_TRY(gui::picture_format(arguments.chart.output));
    const std::array paths{arguments.sweep.out, arguments.sweep.csv, arguments.chart.output};
    for (const auto& path : paths) {
        if (path.empty()) continue;
        if (path == "-") return bad_input("'-' is not a file. For standard output use --json, or name /dev/stdout.");
        if (std::ranges::count(paths, path) > 1)
            return bad_input(fmt("{} is named for two outputs. Give each its own file.", path));
        std::error_code error;
        if (fs::equivalent(path, arguments.source.file, error))
            return bad_input(fmt("{} is the source. Write to another file.", path));
        const fs::path folder = fs::absolute(path).parent_path();
        if (!is_folder(folder) || is_folder(path) ||
            access(fs::exists(path, error) ? path.c_str() : folder.c_str(), W_OK) != 0)
            return bad_input(fmt("Cannot write {}. Name a file in a folder that exists and is writable.", path));
    }
    return {};
}

Result<SweepRequest> make_request(Launcher& launcher, const Arguments& arguments, const std::stop_token& stop) {
    const SweepArguments& sweep = arguments.sweep;
    const bool needs_gpu = !sweep.no_launch || arguments.source.arch.empty();
    const Result<Gpu> gpu = needs_gpu ? chosen_gpu(launcher, arguments.source, stop) : Gpu{};
    SPILLWAY_LET(job, load_job(arguments.source, gpu));

    AxesText text{
        .caps = sweep.caps, .vary = sweep.vary, .blocks = sweep.blocks, .spills_to_shared = sweep.spills_to_shared};
    if (sweep.throttle) text.throttle = *sweep.throttle ? Throttle::on : Throttle::off;
    if (sweep.no_variants || !sweep.variants.empty())
        text.variants = sweep.variants;
    else if (!arguments.source.kernel.empty())
        text.variants = variants_for(job.experiment, job.kernel);
    SPILLWAY_LET(axes, parse_axes(text, job.experiment));
    SweepRequest request{.job = std::move(job),
                         .axes = axes,
                         .timeout_seconds = sweep.timeout,
                         .cache = cache_names.parse(sweep.cache),
                         .is_thorough = sweep.thorough,
                         .maps_spills = sweep.spill_map};
    if (!sweep.no_launch) request.gpu = gpu;
    if (sweep.resume.empty()) return request;
    SPILLWAY_LET(earlier, read_results(sweep.resume));
    return resuming(std::move(request), std::make_shared<const Results>(std::move(earlier)));
}

void print_results(const Results& results, bool wants_json) {
    tell(results.diagnostics);
    if (!results.guesses.empty())
        tell("Guessed, as the experiment file does not say:\n  " + join(results.guesses, "\n  "));
    if (!results.printed.empty()) tell("One launch printed:\n" + results.printed);
    for (const auto& remark : results.remarks) tell(remark);
    print(wants_json ? to_json(results) : sweep_text(results));
}

Result<> save_buffers(CompilePool& pool, Launcher& launcher, const Job& common, const Results& results,
                      const fs::path& folder, const std::stop_token& stop) {
    const auto best = best_point(results);
    if (!best) return {};
    SPILLWAY_LET(job, with_recipe(common, results.points[*best].recipe));
    job.options.compiler = results.options.compiler;
    SPILLWAY_LET(snapshot, take_snapshot(pool, launcher, job, *results.gpu, stop));
    std::error_code error;
    fs::create_directories(folder, error);
    for (const auto& [buffer, before, after] : snapshot.buffers)
        SPILLWAY_TRY(write_file(folder / (replace_all(buffer.name, "/", "_") + ".npy"), buffer_as_npy(buffer, after)));
    return {};
}

/// What goes wrong here is said once, and costs the sweep nothing.
void add_context(CompilePool& pool, Launcher& launcher, Results& results, const Arguments& arguments,
                 const std::stop_token& stop) {
    if (!results.gpu || results.cancelled) return;
    const Gpu gpu = *results.gpu;
    for (const Result<>& added :
         {arguments.chart.roofline ? add_ceilings(pool, launcher, results, gpu, stop) : Result<>(),
          arguments.sweep.ncu ? add_hardware_counts(pool, local_worker_command(), results, gpu, stop) : Result<>()})
        if (!added) tell(added.error().message);
}

Result<> offer_edit(CompilePool& pool, Launcher& launcher, const Results& results, bool applies,
                    const std::stop_token& stop) {
    SPILLWAY_LET(offer, measure_offer(pool, launcher, results, *results.gpu, stop));
    if (const std::string measured = describe(offer); !measured.empty()) tell(measured);
    if (!applies) return {};
    const fs::path& path = results.source.path;
    if (offer.best_edit() == nullptr) {
        tell(fmt("{} is left as it is.", path.filename().string()));
        return {};
    }
    SPILLWAY_LET(file, read_text_file(path));
    if (file.text != results.source.text)
        return fail(ErrorKind::failed, fmt("{} changed during the sweep, and is left as it is.", path.string()));
    SPILLWAY_LET(text, edit_kernel(file.text, offer.kernel, offer.best_edit()->edit));
    SPILLWAY_LET(bytes, encode_text(text, file.format));
    SPILLWAY_TRY(write_file(path, bytes));
    tell(fmt("Wrote {} into {}.", to_string(offer.best_edit()->edit), path.string()));
    return {};
}

bool holds_times(const fs::path& path) {
    return is_file(path) && !path.native().starts_with("/dev/") &&
           read_results(path).transform(best_point).value_or(std::nullopt);
}

int exit_status(const Results& results, bool wants_launches) {
    if (results.cancelled && results.gpu && !results.why_not_launched.empty()) {
        tell(results.why_not_launched +
             " Only the finished points have results; --resume goes on from what --out wrote.");
        return exit_missing;
    }
    if (results.cancelled) {
        tell("Interrupted: only the finished points have results.");
        return exit_interrupted;
    }
    if (std::ranges::none_of(results.points, [](const Point& point) { return point.resources.has_value(); }))
        return exit_failed;
    if (!wants_launches) return exit_done;
    if (!results.gpu) {
        tell("Nothing was launched: " + results.why_not_launched + " To only compile, add --no-launch.");
        return exit_missing;
    }
    return std::ranges::contains(results.points, Status::ok, &Point::status) ? exit_done : exit_failed;
}

}  // namespace

Result<int> sweep(const Arguments& arguments, const std::stop_token& stop) {
    SPILLWAY_TRY(check_outputs(arguments));
    if (arguments.sweep.ncu && !arguments.source.remote.empty())
        return bad_input(no_nsight_on_a_remote().error().message);
    SPILLWAY_LET(launcher, chosen_launcher(arguments.source, stop));
    SPILLWAY_LET(request, make_request(launcher, arguments, stop));
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(results, run_sweep(pool, launcher, request, stop, follow_sweep(request, arguments.sweep.out)));
    add_context(pool, launcher, results, arguments, stop);
    print_results(results, arguments.json);

    const SweepArguments& outputs = arguments.sweep;
    const int status = exit_status(results, !outputs.no_launch);
    if (status == exit_missing && !results.gpu && holds_times(outputs.out))
        tell(fmt("{} holds measured times, and is left as it is.", outputs.out));
    else if (!outputs.out.empty())
        SPILLWAY_TRY(write_file(outputs.out, to_json(results)));
    if (!outputs.csv.empty()) SPILLWAY_TRY(write_file(outputs.csv, to_csv(results)));
    if (const auto drawn = arguments.chart.output.empty() ? Result<>() : write_chart(results, arguments.chart);
        !drawn) {
        if (status == exit_done) return std::unexpected(drawn.error());
        tell(drawn.error().message);
    }
    if (!outputs.save_buffers.empty())
        SPILLWAY_TRY(save_buffers(pool, launcher, request.job, results, outputs.save_buffers, stop));
    if ((outputs.suggest || outputs.apply) && status == exit_done)
        SPILLWAY_TRY(offer_edit(pool, launcher, results, outputs.apply, stop));
    return status;
}

}  // namespace spillway::cli
