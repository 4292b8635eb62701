#include "engine/sweep/sweep.hpp"

#include <algorithm>
#include <future>

#include <unistd.h>

#include "app/cli/capture.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/sweep_progress.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/job/snapshot.hpp"
#include "engine/remote/remote.hpp"
#include "engine/report/sweep_tables.hpp"
#include "engine/report/sweep_text.hpp"
#include "engine/results/measures.hpp"
#include "engine/results/results_file.hpp"
#include "engine/results/t4.hpp"
#include "engine/source/text_file.hpp"
#include "engine/sweep/profiling.hpp"
#include "engine/sweep/recommendation.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

/// Finds out before the sweep, not after it, that a result would have nowhere to go.
Result<> check_outputs(const Arguments& arguments, const Context& context) {
    if (!arguments.chart.output.empty()) SPILLWAY_TRY(context.renderer->check_picture_name(arguments.chart.output));
    const std::array paths{arguments.sweep.out, arguments.sweep.csv, arguments.sweep.t4, arguments.chart.output};
    for (const auto& path : paths) {
        if (path.empty()) continue;
        if (path == "-") return bad_input("'-' is not a file. For standard output use --json, or name /dev/stdout.");
        if (std::ranges::count_if(paths, [&](const std::string& other) {
                return other == path || (is_same_file(path, other) && !path.starts_with("/dev/"));
            }) > 1)
            return bad_input(fmt("{} is named for two outputs. Give each its own file.", path));
        std::error_code error;
        const fs::path folder = fs::absolute(path).parent_path();
        if (!is_folder(folder) || is_folder(path) ||
            access(fs::exists(path, error) ? path.c_str() : folder.c_str(), W_OK) != 0)
            return bad_input(fmt("Cannot write {}. Name a file in a folder that exists and is writable.", path));
    }
    return {};
}

/// Before the sweep the inputs are known from the text, and after it from what the compiler read too.
Result<> check_against_inputs(const Arguments& arguments, const std::vector<InputFile>& inputs,
                              const CompilePool& pool) {
    for (const std::string& path :
         {arguments.sweep.out, arguments.sweep.csv, arguments.sweep.t4, arguments.chart.output}) {
        SPILLWAY_TRY(check_not_input(path, inputs));
        if (pool.has_read(path)) return bad_input(fmt("{} is a header of the source. Write to another file.", path));
        if (path != arguments.sweep.out)
            SPILLWAY_TRY(check_not_input(path, {{arguments.sweep.resume, "the results file"}}));
    }
    return {};
}

Result<> write_results(const fs::path& path, const Results& results, std::string_view text) {
    SPILLWAY_LET(backup, back_up_times(path, results));
    if (backup)
        tell(fmt("{} held measured times, and this sweep has none. They are kept in {}.", path.string(),
                 backup->string()));
    return write_file(path, text);
}

Result<SweepRequest> make_request(Engine& engine, const Arguments& arguments, const std::stop_token& stop) {
    const SweepArguments& sweep = arguments.sweep;
    const bool needs_gpu = !sweep.no_launch || arguments.source.arch.empty();
    const Result<Gpu> gpu = needs_gpu ? engine.gpu(arguments.source.gpu, stop) : Gpu{};
    SPILLWAY_LET(job, engine.load_job(arguments.source, gpu));

    AxesText text{.caps = sweep.caps,
                  .vary = sweep.vary,
                  .blocks = sweep.blocks,
                  .spills_to_shared = sweep.spills_to_shared,
                  .lists = sweep.lists,
                  .restrictions = sweep.restrictions,
                  .budget = sweep.budget,
                  .seed = sweep.seed};
    if (sweep.throttle) text.padding = *sweep.throttle ? PaddingSweep::on : PaddingSweep::off;
    if (sweep.no_variants || !sweep.variants.empty())
        text.variants = sweep.variants;
    else if (!arguments.source.kernel.empty())
        text.variants = variants_for(job.experiment, job.kernel);
    SPILLWAY_LET(axes, parse_axes(text, job.experiment, built_cap(job.options)));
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
    if (!results.printed.empty()) tell(describe_printed(results.printed));
    for (const auto& remark : results.remarks) tell(remark);
    print(wants_json ? to_json(results) : sweep_text(results));
}

Result<> save_buffers(CompilePool& pool, Launcher& launcher, const Job& common, const Results& results,
                      const fs::path& folder, const std::vector<InputFile>& inputs, const std::stop_token& stop) {
    const auto best = best_point(results);
    if (!best) return {};
    SPILLWAY_LET(job, with_configuration(common, results.points[*best].configuration));
    job.options.compiler = results.options.compiler;
    SPILLWAY_LET(snapshot, take_snapshot(pool, launcher, job, *results.gpu, stop));
    std::error_code error;
    fs::create_directories(folder, error);
    const auto path_of = [&](const Buffer& buffer) { return folder / (replace_all(buffer.name, "/", "_") + ".npy"); };
    for (const BufferContents& contents : snapshot.buffers)
        SPILLWAY_TRY(check_not_input(path_of(contents.buffer), inputs));
    for (const auto& [buffer, before, after] : snapshot.buffers)
        SPILLWAY_TRY(write_file(path_of(buffer), buffer_as_npy(buffer, after)));
    return {};
}

/// What goes wrong here is said once, and costs the sweep nothing.
void add_context(CompilePool& pool, Launcher& launcher, Results& results, const Arguments& arguments,
                 const std::stop_token& stop) {
    if (!results.gpu || results.cancelled) return;
    const Gpu gpu = *results.gpu;
    for (const Result<>& added :
         {arguments.chart.roofline ? add_ceilings(pool, launcher, results, gpu, stop) : Result<>(),
          arguments.sweep.profile ? add_time_profiles(pool, launcher, results, gpu, stop) : Result<>(),
          arguments.sweep.ncu ? add_hardware_counts(pool, local_worker_command(), results, gpu, stop) : Result<>()})
        if (!added) tell(added.error().message);
}

Result<> recommend_edit(CompilePool& pool, Launcher& launcher, const Job& job, const Results& results, bool applies,
                        const std::stop_token& stop) {
    SPILLWAY_LET(recommendation, measure_recommendation(pool, launcher, results, *results.gpu, stop));
    if (const std::string measured = describe(recommendation); !measured.empty()) tell(measured);
    if (!applies) return {};
    SPILLWAY_LET(written, apply_to_files(recommendation, results, job));
    tell(written.empty() ? fmt("{} is left as it is.", results.source.path.filename().string())
                         : fmt("Wrote {} into {}.", changes_in(recommendation), join(written, " and ")));
    return {};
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

Result<int> sweep(const Arguments& typed, const Context& context) {
    const auto& [engine, renderer, stop] = context;
    SPILLWAY_TRY(check_outputs(typed, context));
    if (typed.sweep.ncu && !typed.remote_gpu.empty()) return bad_input(no_nsight_on_a_remote().error().message);
    SPILLWAY_LET(worker, engine.launcher(stop));
    Launcher& launcher = *worker;
    SPILLWAY_LET(arguments, after_running_main(typed, context));
    const Result<CompilePool*> compilers = engine.pool();
    // Nothing can be compiled until the driver has started and named the GPU's architecture.
    auto warming = std::async(std::launch::async, [&] {
        if (compilers && !arguments.sweep.no_launch) (*compilers)->warm_up();
    });
    SPILLWAY_LET(request, make_request(engine, arguments, stop));
    SPILLWAY_TRY(compilers);
    CompilePool& pool = **compilers;
    warming.get();
    const std::vector<InputFile> inputs = inputs_of(arguments.source, request.job);
    SPILLWAY_TRY(check_against_inputs(arguments, inputs, pool));
    SPILLWAY_LET(results, run_sweep(pool, launcher, request, stop, follow_sweep(request, pool, arguments.sweep.out)));
    add_context(pool, launcher, results, arguments, stop);
    print_results(results, arguments.json);

    SPILLWAY_TRY(check_against_inputs(arguments, inputs, pool));
    const SweepArguments& outputs = arguments.sweep;
    const int status = exit_status(results, !outputs.no_launch);
    if (status == exit_missing && !results.gpu && holds_times(outputs.out))
        tell(fmt("{} holds measured times, and is left as it is.", outputs.out));
    else if (!outputs.out.empty())
        SPILLWAY_TRY(write_results(outputs.out, results, to_json(results)));
    if (!outputs.csv.empty()) SPILLWAY_TRY(write_results(outputs.csv, results, to_csv(exact_points_table(results))));
    if (!outputs.t4.empty()) SPILLWAY_TRY(write_results(outputs.t4, results, to_t4(results)));
    if (const auto drawn =
            arguments.chart.output.empty() ? Result<>() : renderer->write_chart(results, arguments.chart);
        !drawn) {
        if (status == exit_done) return std::unexpected(drawn.error());
        tell(drawn.error().message);
    }
    if (!outputs.save_buffers.empty())
        SPILLWAY_TRY(save_buffers(pool, launcher, request.job, results, outputs.save_buffers, inputs, stop));
    if ((outputs.suggest || outputs.apply) && status == exit_done)
        SPILLWAY_TRY(recommend_edit(pool, launcher, request.job, results, outputs.apply, stop));
    return status;
}

}  // namespace spillway::cli
