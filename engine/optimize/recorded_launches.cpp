#include "engine/optimize/recorded_launches.hpp"

#include "engine/base/text.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/sweep/other_launches.hpp"

namespace spillway {

Result<std::vector<RecordedLaunch>> plan_recorded_launches(CompilePool& pool, Launcher& launcher, const Job& job,
                                                           const Gpu& gpu, std::vector<std::string>& remarks,
                                                           const std::stop_token& stop) {
    const OpeningGpu opening = open_gpu_session(pool, launcher, gpu, stop);
    std::vector<RecordedLaunch> launches;
    const auto add = [&](const Job& own, double share, std::optional<Capture> capture) -> Result<> {
        const SweepRequest request{.job = own,
                                   .axes = {.caps = std::vector{own.options.cap}, .padding = PaddingSweep::off},
                                   .gpu = gpu,
                                   .is_bare = true};
        SPILLWAY_LET(sweep_plan, plan_sweep(pool, opening, request, stop));
        SPILLWAY_TRY(sweep_plan.session);
        const Series& series = sweep_plan.series.front();
        if (series.kernel == nullptr) return fail(ErrorKind::failed, first_error(*series.default_build));
        if (!capture && !guesses_in(series.planning->fields).empty())
            return bad_input(
                "The launch would be a guess, and a patch must be checked on a real one. Capture one from your "
                "program, "
                "or describe it fully in the experiment file.");
        launches.emplace_back(request, std::move(sweep_plan), share, std::move(capture));
        return {};
    };
    const auto path = job.experiment.capture();
    if (!path) return add(job, 1, std::nullopt).transform([&] { return std::move(launches); });
    SPILLWAY_LET(captures, read_launch_captures(*path, remarks));
    double all_ns = 0;
    for (const LaunchCapture& each : captures) all_ns += static_cast<double>(each.represented_ns + 1);
    for (const auto& [file, capture, represented_ns] : captures) {
        Job own = job;
        SPILLWAY_LET(experiment, with_capture(Experiment{}, file));
        own.experiment.settings["capture"] = experiment.settings.at("capture");
        SPILLWAY_TRY(add(own, static_cast<double>(represented_ns + 1) / all_ns, capture));
    }
    return launches;
}

Result<double> speedup_on_all(const std::vector<RecordedLaunch>& launches, CandidateMeasurer& first,
                              const BuiltCandidate& candidate, std::optional<double> tolerance,
                              const Toolchain& toolchain, Launcher& launcher, const std::stop_token& stop) {
    const auto gain_on = [&](const RecordedLaunch& launch) -> Result<Gain> {
        const bool is_first = &launch == &launches.front();
        if (is_first && !tolerance) return first.compare(candidate, false);
        first.forget_preparation();
        SweepPlan sweep_plan = launch.sweep_plan;
        if (tolerance) sweep_plan.series.front().planning->plan->tolerance = tolerance;
        CandidateMeasurer measurer(toolchain, launcher, launch.request, std::move(sweep_plan), {}, stop);
        SPILLWAY_TRY(measurer.measure_own());
        return measurer.compare(candidate, !is_first);
    };
    double relative_time = 0;
    for (const RecordedLaunch& launch : launches) {
        const std::string which =
            launches.size() > 1 ? fmt("On launch {}: ", launch.capture->origin.launch_index + 1) : "";
        const Result<Gain> gain = gain_on(launch);
        if (!gain) return fail(gain.error().kind, which + gain.error().message);
        const bool is_surely_slower = !gain->interval || gain->interval->high < 0;
        if (1 + gain->estimate < 1 / least_edit_speedup && is_surely_slower)
            return fail(ErrorKind::failed,
                        fmt("{}It takes {} longer.", which, format_percent((1 / (1 + gain->estimate)) - 1)));
        relative_time += launch.share / (1 + gain->estimate);
    }
    return 1 / relative_time;
}

}  // namespace spillway
