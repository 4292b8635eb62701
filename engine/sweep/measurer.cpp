#include "engine/sweep/measurer.hpp"

#include "engine/base/log.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/sweep/resuming.hpp"

namespace spillway {

Measurer::Measurer(const Toolchain& toolchain, Launcher& launcher, const SweepRequest& request,
                   const SweepPlan& sweep_plan, LiveResults& results, std::stop_token stop)
    : toolchain_(toolchain),
      launcher_(launcher),
      request_(request),
      sweep_plan_(sweep_plan),
      results_(results),
      stop_(std::move(stop)) {}

bool Measurer::is_over() const {
    return stop_.stop_requested() || (sweep_plan_.session && launcher_.loss());
}

Measurer::Group& Measurer::group_of(const Series& series) {
    const auto found =
        std::ranges::find_if(groups_, [&](const Group& group) { return share_reference(group.first, series); });
    return found != groups_.end() ? *found : groups_.emplace_back(series);
}

Measurer::MeasuredSeries& Measurer::record_of(const Series& series) {
    return series_[series_label(series.configuration)];
}

bool Measurer::may_be_named(const Point& point) const {
    const auto known = series_.find(series_label(point.configuration));
    return !point.is_withheld || known == series_.end() || known->second.checks.may_pass();
}

Timing Measurer::timing_of(const Series& series) const {
    Timing timing = series.plan()->timing;
    timing.cache = cache_.value_or(timing.cache);
    return timing;
}

Result<> Measurer::prepare(Group& group) {
    if (prepared_ == &group) return {};
    const LaunchPlan& plan = *group.first.plan();
    SPILLWAY_TRY(prepare_launches(launcher_, *sweep_plan_.session, *group.first.default_build, plan,
                                  plan.capture ? std::nullopt : group.reference_launch));
    prepared_ = &group;
    if (!plan.capture || cache_ || (request_.is_bare && !plan.matches_cache)) return {};
    const Replayed replayed =
        replay_original(launcher_, {plan.timing, plan.tolerance},
                        plan.matches_cache ? plan.capture->time_in_program_ms : std::nullopt, stop_);
    cache_ = replayed.cache;
    results_.change_whole([&](Results& results) { record_replay(results, plan, replayed); });
    return {};
}

Result<Launch> Measurer::launch_of(Entry entry) const {
    const Point& point = results_.point(entry.index);
    SPILLWAY_LET(launch, make_launch(*point.build, entry.series->plan()->call));
    launch.call.config.shared_bytes += point.configuration.padding_bytes;
    return std::move(launch);
}

std::string Measurer::identity_of(Entry entry) {
    const Series& series = *entry.series;
    const Point& point = results_.point(entry.index);
    std::string identity = fmt("{} {}", point.code_hash.text, point.configuration.padding_bytes);
    // A sweep launches each variant that it was asked for, even if two come to the same code.
    if (!results_.now().is_search() || series.plan() == nullptr) return identity + series_label(series.configuration);
    const auto& [kernel, config, arguments] = series.plan()->call;
    identity += fmt(" {} {} {} {} {}", series_label(group_of(series).first.configuration), to_string(config.grid),
                    to_string(config.block), to_string(config.cluster.value_or(Dim3{})), config.shared_bytes);
    for (const Argument& argument : arguments) identity += argument.bytes;
    return identity;
}

bool Measurer::take_duplicate(Entry entry) {
    const auto same = with_identity_.find(identity_of(entry));
    if (same == with_identity_.end()) return false;
    const std::size_t first = same->second.front();
    same->second.push_back(entry.index);
    const Outcome& outcome = launched_.at(first).first;
    MeasuredSeries& series = series_[series_label(results_.point(first).configuration)];
    series.points[entry.index] = outcome.coverage;
    results_.change({&entry.index, 1}, [&](Results& results) {
        Point& point = results.points[entry.index];
        point.same_as = first;
        note_code(results, point, *entry.series);
        record_outcome(results, point, outcome);
        if (sweep_plan_.session) record_checks(point, series.checks, outcome.coverage);
    });
    return true;
}

Result<Outcome> Measurer::launch(Entry entry, InitialSamples initial) {
    const Series& series = *entry.series;
    const Point& point = results_.point(entry.index);
    SPILLWAY_TRY(series.planning->plan);
    SPILLWAY_LET(kernel, find_kernel(*point.build, series.kernel->signature));
    SPILLWAY_TRY(check_launch(*point.build, *kernel, *series.config_of(point.configuration)));
    if (!sweep_plan_.session) {
        if (point.occupancy && point.occupancy->blocks_per_sm == 0) return bad_input(describe(*point.occupancy));
        return Outcome{.status = Status::not_launched};
    }
    Group& group = group_of(series);
    SPILLWAY_TRY(prepare(group));
    SPILLWAY_LET(launch, launch_of(entry));
    Outcome outcome = launcher_.launch({launch, timing_of(series), series.plan()->tolerance, initial}, stop_);
    if (outcome.status == Status::ok && !group.reference) {
        group.reference = series;
        group.reference_launch = std::move(launch);
        if (!outcome.samples_ms.empty()) group.reference_ms = outcome.samples_ms.front();
        if (own_group_ == nullptr) own_group_ = &group;
    }
    return outcome;
}

/// The reference is launched again all the same, since the other outputs are checked against its.
std::optional<Outcome> Measurer::carried_over(Entry entry) {
    if (!request_.earlier || request_.earlier->is_search()) return std::nullopt;
    auto outcome = outcome_in(*request_.earlier, results_.point(entry.index));
    if (!outcome || outcome->status != Status::ok) return outcome;
    if (entry.series->plan() == nullptr || !group_of(*entry.series).reference)
        return is_over() ? outcome : std::nullopt;
    for (const auto& [index, coverage] : record_of(*group_of(*entry.series).reference).points)
        outcome->coverage = coverage;
    return outcome;
}

Role Measurer::role_of(const Series& series) {
    const Group& group = group_of(series);
    const LaunchPlan& plan = *group.first.plan();
    const bool is_own = series.configuration.series() == sweep_plan_.default_point.series();
    if (plan.capture) return is_own ? Role::captured : Role::changed;
    if (plan.reference && plan.reference->kernel != plan.call.kernel) return is_own ? Role::own_source : Role::changed;
    if (group.reference && &group != own_group_) return Role::incomparable;
    const bool is_reference =
        group.reference && group.reference->configuration.series() == series.configuration.series();
    return is_reference ? Role::reference : is_own ? Role::own_source : Role::changed;
}

void Measurer::record(Entry entry, const Outcome& outcome) {
    const Series& series = *entry.series;
    SPILLWAY_LOG(sweep, "{}: {} {}", label_of(results_.point(entry.index).configuration), status_names[outcome.status],
                 outcome.cause);
    MeasuredSeries& measured = record_of(series);
    const bool has_checks = sweep_plan_.session && series.plan() != nullptr;
    if (has_checks) {
        measured.checks.role = role_of(series);
        measured.checks.uses_shared_memory = series.kernel->resources.shared_bytes > 0 ||
                                             series.plan()->call.config.shared_bytes > 0 ||
                                             series.kernel->entry.dynamic_shared;
        measured.points[entry.index] = outcome.coverage;
    }
    const bool is_new = !launched_.contains(entry.index);
    const std::string identity = identity_of(entry);
    launched_[entry.index] = {outcome, identity};
    if (auto& same = with_identity_[identity]; same.empty()) same.push_back(entry.index);
    results_.change({&entry.index, 1}, [&](Results& results) {
        Point& point = results.points[entry.index];
        if (is_new) note_code(results, point, series);
        record_outcome(results, point, outcome);
        point.checks.clear();
        if (has_checks) record_checks(point, measured.checks, outcome.coverage);
    });
}

void Measurer::measure(Entry entry, InitialSamples initial) {
    if (const auto known = carried_over(entry)) return record(entry, *known);
    if (is_over()) return;
    const auto launched = launch(entry, initial);
    const Outcome outcome =
        launched ? *launched : Outcome{.status = Status::invalid_launch, .cause = launched.error().message};
    if (outcome.status == Status::not_launched && is_over()) {
        // A resumed sweep that is stopped in its turn loses nothing of the first.
        if (const auto known = carried_over(entry)) record(entry, *known);
        return;
    }
    record(entry, outcome);
    // Until this has told whether the source is the program's own, none of its caps can be named fastest.
    if (record_of(*entry.series).checks.role == Role::captured) std::ignore = check_bounds({&entry, 1});
}

}  // namespace spillway
