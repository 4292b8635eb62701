#include "engine/optimize/edit_trial.hpp"

#include "engine/base/text.hpp"
#include "engine/base/version.hpp"
#include "engine/compile/dependencies.hpp"
#include "engine/job/inspection.hpp"
#include "engine/results/attempts.hpp"
#include "engine/results/outputs.hpp"
#include "engine/sweep/results_builder.hpp"

namespace spillway {
namespace {

Results attempt_with(Results measured, const Source& source, Point point) {
    point.configuration.variant.clear();
    point.same_as.reset();
    point.build.reset();
    point.is_pending = false;
    measured.source = source;
    measured.headers = hashes_of(source, local_headers(source, measured.options.include_folders));
    measured.created = utc_now();
    measured.space.reset();
    measured.default_point = point;
    measured.points = {std::move(point)};
    return measured;
}

/// A difference counts if it is 1% over all, and beyond the noise on some launch.
EditVerdict verdict_for(double speedup, const std::vector<Gain>& gains) {
    const auto is_sure = [&](const Gain& gain) {
        return gain.interval && (speedup > 1 ? gain.interval->low > 0 : gain.interval->high < 0);
    };
    if (std::max(speedup, 1 / speedup) < least_edit_speedup || std::ranges::none_of(gains, is_sure))
        return EditVerdict::no_clear_difference;
    return speedup > 1 ? EditVerdict::faster : EditVerdict::slower;
}

}  // namespace

EditTrial::EditTrial(CompilePool& pool, Launcher& launcher, Job original, Result<Gpu> gpu)
    : pool_(pool), launcher_(launcher), original_(std::move(original)), gpu_(std::move(gpu)) {}

std::string EditTrial::files_state() const {
    std::string state;
    for (const InputFile& input : inputs_of(original_)) state += stamp_of(input.path) + "\n";
    return state;
}

bool EditTrial::is_for(const Job& job) const {
    return job.source == original_.source && job.kernel == original_.kernel && job.options == original_.options &&
           job.experiment.capture() == original_.experiment.capture() && files_state() == files_state_;
}

Result<> EditTrial::measure_original() {
    if (!launches_.empty()) return {};
    SPILLWAY_TRY(gpu_);
    SPILLWAY_LET(launches, plan_recorded_launches(pool_, launcher_, original_, *gpu_, remarks_, stop_.get_token()));
    launches_ = std::move(launches);
    for (const RecordedLaunch& launch : launches_)
        SPILLWAY_TRY(measurers_
                         .emplace_back(pool_.toolchain(), launcher_, launch.request, launch.sweep_plan, SweepObserver(),
                                       stop_.get_token())
                         .measure_own());
    return {};
}

Result<> EditTrial::compare(const BuiltCandidate& candidate, EditOutcome& outcome) {
    const Source edited = outcome.attempt.source;
    std::vector<Gain> gains;
    double relative_time = 0;
    for (auto [launch, measurer] : std::views::zip(launches_, measurers_)) {
        if (launches_.size() > 1) measurer.forget_preparation();
        const Result<Gain> gain = measurer.compare(candidate, !gains.empty());
        if (stop_.stop_requested()) return cancelled();
        if (const auto loss = launcher_.loss()) return std::unexpected(*loss);
        if (gains.empty()) outcome.original = attempt_with(measurer.results(), original_.source, measurer.point(0));
        if (gains.empty() || !gain) outcome.attempt = attempt_with(measurer.results(), edited, measurer.last_point());
        if (!gain) {
            Point& point = outcome.attempt.points.front();
            const bool is_wrong = point.status != Status::ok && point.status != Status::not_launched;
            outcome.verdict = is_wrong ? EditVerdict::wrong : EditVerdict::not_checked;
            outcome.reason =
                (launches_.size() > 1 ? fmt("On launch {}: ", launch.capture->origin.launch_index + 1) : "") +
                gain.error().message;
            if (!is_wrong) point.status = Status::not_launched;
            point.cause = outcome.reason;
            point.times.reset();
            outcome.attempt.default_point = point;
            return {};
        }
        gains.push_back(*gain);
        relative_time += launch.share / (1 + gain->estimate);
    }
    for (const Gain& gain : gains) outcome.launch_speedups.push_back(1 + gain.estimate);
    outcome.speedup = 1 / relative_time;
    outcome.verdict = verdict_for(*outcome.speedup, gains);
    return {};
}

Result<EditOutcome> EditTrial::try_source(const Source& edited, const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { stop_.request_stop(); });
    SPILLWAY_LET(own, inspect_kernel(pool_, original_, stop));
    Job job = own.exact_job();
    job.source = edited;
    SPILLWAY_LET(build, compile_job(pool_, job, stop));
    const auto unlaunched = [&](EditVerdict verdict, Status status, const std::string& reason) {
        const Results described{.kernel = own.kernel->name,
                                .experiment = job.experiment.text,
                                .options = job.options,
                                .compiler_version = build.compiler_version,
                                .why_not_launched = reason,
                                .version = version()};
        return EditOutcome{
            .verdict = verdict,
            .reason = reason,
            .attempt = attempt_with(described, edited,
                                    {.configuration = {job.options.cap}, .status = status, .cause = reason})};
    };
    EditOutcome outcome =
        build.succeeded
            ? unlaunched(EditVerdict::not_checked, Status::not_launched,
                         fmt("The edited source has no kernel {}. Its name and parameters must stay as they are.",
                             own.kernel->signature))
            : unlaunched(EditVerdict::does_not_compile, Status::compile_error, first_error(build));
    if (!build.succeeded) outcome.diagnostics = build.diagnostics;
    const auto built = std::make_shared<const Build>(std::move(build));
    const auto kernel = std::ranges::find(built->kernels, own.kernel->signature, &Kernel::signature);
    if (kernel == built->kernels.end()) return outcome;
    outcome.reason.clear();
    outcome.is_first = launches_.empty();
    SPILLWAY_TRY(measure_original());
    SPILLWAY_TRY(compare({.label = "edit", .build = built, .kernel = &*kernel}, outcome));
    outcome.remarks = remarks_;
    return outcome;
}

}  // namespace spillway
