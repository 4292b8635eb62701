#include "gui/session/profiler.hpp"

#include "engine/base/text.hpp"
#include "engine/sweep/profiling.hpp"
#include "gui/session/samples.hpp"

namespace spillway::gui {

Profiler::Profiler(LiveBuild& live, FileJobs& jobs, ResultsStore& store, Comparer& comparer)
    : live_(live), jobs_(jobs), store_(store), comparer_(comparer) {
    connect(&live, &LiveBuild::changed, this, &Profiler::look_again);
    connect(&store, &ResultsStore::changed, this, &Profiler::look_again);
    connect(&comparer, &Comparer::changed, this, &Profiler::look_again);
}

void Profiler::profile() {
    if (live_.shown().kernel == nullptr) return;
    std::vector builds{live_.shown()};
    const Inspection& pinned = comparer_.pinned();
    if (pinned.kernel != nullptr && !own_profile_of(pinned) &&
        !differ(pinned.header_hashes, live_.shown().header_hashes))
        builds.push_back(pinned);
    jobs_.launch(GpuJobKind::profile,
                 [this, builds](CompilePool& pool, const Gpu& gpu, const GpuTurn& turn) -> Result<GpuJob::Finish> {
                     std::vector<Profiled> made;
                     for (const Inspection& build : builds) {
                         SPILLWAY_LET(profile, profile_job(pool, turn.launcher, build.exact_job(), gpu, turn.stop));
                         made.push_back({build, std::make_shared<const KernelProfile>(std::move(profile))});
                     }
                     return [this, made] {
                         constexpr std::size_t most_kept = 8;
                         profiled_.insert(profiled_.begin(), made.begin(), made.end());
                         profiled_.resize(std::min(profiled_.size(), most_kept));
                         look_again();
                     };
                 });
}

std::shared_ptr<const KernelProfile> Profiler::own_profile_of(const Inspection& build) const {
    const auto found = std::ranges::find_if(profiled_, [&](const Profiled& each) {
        const Inspection& other = each.build;
        return build.kernel->signature == other.kernel->signature && run_alike(build.job, other.job) &&
               (build.build == other.build || build.build->ptx == other.build->ptx);
    });
    return found == profiled_.end() ? nullptr : found->profile;
}

std::shared_ptr<const KernelProfile> Profiler::profile_of(const Inspection& build, const Configuration& configuration,
                                                          const std::shared_ptr<const KernelProfile>& known) const {
    if (build.kernel == nullptr) return nullptr;
    if (auto own = own_profile_of(build)) return own;
    const auto& results = store_.results();
    const Point* point = results && !store_.is_sweeping() ? point_for(*results, configuration, build) : nullptr;
    if (point == nullptr || !point->profile) return nullptr;
    if (known && known->time && *known->time == *point->profile) return known;
    return std::make_shared<const KernelProfile>(fail(ErrorKind::missing, ""), *point->profile,
                                                 point->profile->time_ms);
}

const Counts* Profiler::counts() const {
    return shown_ && shown_->counts ? &*shown_->counts : nullptr;
}

std::shared_ptr<const TimeProfile> Profiler::time() const {
    return shown_ && shown_->time ? std::shared_ptr<const TimeProfile>(shown_, &*shown_->time) : nullptr;
}

std::string Profiler::recorded_on() const {
    const auto& results = store_.results();
    return shown_ && !own_profile_of(live_.shown()) && results && results->is_recorded && results->gpu
               ? results->gpu->name
               : "";
}

void Profiler::profile_points() {
    add_to_results(GpuJobKind::point_profiles,
                   [](CompilePool& pool, Results& results, const Gpu& gpu, const GpuTurn& turn) {
                       return add_time_profiles(pool, turn.launcher, results, gpu, turn.stop);
                   });
}

void Profiler::show_figure(LineFigure figure) {
    figure_ = figure;
    emit changed();
}

void Profiler::measure_ceilings() {
    add_to_results(GpuJobKind::peak_rates,
                   [](CompilePool& pool, Results& results, const Gpu& gpu, const GpuTurn& turn) {
                       return add_ceilings(pool, turn.launcher, results, gpu, turn.stop);
                   });
}

void Profiler::read_hardware_counters() {
    add_to_results(GpuJobKind::hardware_counters,
                   [](CompilePool& pool, Results& results, const Gpu& gpu, const GpuTurn& turn) -> Result<> {
                       if (turn.launcher.is_remote()) return no_nsight_on_a_remote();
                       return add_hardware_counts(pool, turn.local_worker, results, gpu, turn.stop);
                   });
}

void Profiler::add_to_results(GpuJobKind kind, const Addition& addition) {
    jobs_.launch_with_latest(kind, [this, addition]() -> FileJobs::Task {
        return [this, addition, old = store_.results()](CompilePool& pool, const Gpu& gpu,
                                                        const GpuTurn& turn) -> Result<GpuJob::Finish> {
            if (!old) return bad_input("There are no points yet. Sweep first.");
            Results results = *old;
            SPILLWAY_TRY(addition(pool, results, gpu, turn));
            return [this, made = std::make_shared<const Results>(std::move(results))] { store_.amend(made); };
        };
    });
}

void Profiler::look_again() {
    const Inspection& shown = live_.shown();
    shown_ = profile_of(shown, live_.shown_configuration(), shown_);
    const auto pinned = profile_of(comparer_.pinned(), comparer_.pinned_configuration(), pinned_);
    const bool has_another_pinned = std::exchange(pinned_, pinned) != pinned;
    const auto results = store_.is_sweeping() ? nullptr : store_.results();
    const decltype(grounds_) grounds{shown.ptx, shown.sass, shown.plan, shown_, results, shown.pressure};
    if (std::exchange(grounds_, grounds) == grounds) return has_another_pinned ? emit changed() : void();
    is_current_ = false;
    runner_.abandon();
    if (shown.kernel == nullptr) findings_.clear();
    emit changed();
    if (!shown.sass && shown.sass_problem.empty()) return;

    runner_.start([this, shown, profile = shown_, counts = counts(), time = time(), results,
                   configuration = live_.shown_configuration(),
                   gpu = live_.gpu()](const std::stop_token&, const JobRunner::Post& post) {
        const Point* point = results ? point_for(*results, configuration, shown) : nullptr;
        std::vector found = findings_on(shown, gpu ? &*gpu : nullptr, counts, time.get(),
                                        point != nullptr ? measured_step(*results, *point) : std::nullopt);
        if (point != nullptr && results->is_recorded && results->gpu && counts == nullptr &&
            configuration == Configuration{.variant = configuration.variant})
            for (Finding& recorded :
                 recorded_findings(results->source.path, configuration.variant) | std::views::reverse) {
                recorded.evidence += fmt(" Recorded on the {}.", results->gpu->name);
                found.insert(found.begin(), std::move(recorded));
            }
        post([this, found] {
            findings_ = found;
            is_current_ = true;
            emit changed();
        });
    });
}

}  // namespace spillway::gui
