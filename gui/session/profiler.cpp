#include "gui/session/profiler.hpp"

namespace spillway::gui {

Profiler::Profiler(Tools& tools, LiveBuild& live, Sweeper& sweeper) : tools_(tools), live_(live), sweeper_(sweeper) {
    connect(&live, &LiveBuild::changed, this, &Profiler::look_again);
    connect(&sweeper, &Sweeper::changed, this, &Profiler::look_again);
}

void Profiler::count() {
    const Inspection& shown = live_.shown();
    if (shown.kernel == nullptr) return;
    sweeper_.launch("Counting",
                    [this, shown](CompilePool& pool, Launcher& launcher, const Gpu& gpu,
                                  const std::stop_token& stop) -> Result<Sweeper::Finish> {
                        SPILLWAY_LET(counts, profile_job(pool, launcher, shown.exact_job(), gpu, stop));
                        return [this, shown, made = std::make_shared<const Counts>(std::move(counts))] {
                            counted_ = shown;
                            counts_ = made;
                            look_again();
                        };
                    });
}

const Counts* Profiler::counts() const {
    const Inspection& shown = live_.shown();
    const bool is_same = counts_ && shown.kernel != nullptr && shown.kernel->signature == counted_.kernel->signature &&
                         run_alike(shown.job, counted_.job) &&
                         (shown.build == counted_.build || shown.build->ptx == counted_.build->ptx);
    return is_same ? counts_.get() : nullptr;
}

void Profiler::show_figure(LineFigure figure) {
    figure_ = figure;
    emit changed();
}

void Profiler::measure_ceilings() {
    add_to_results("Measuring the GPU's peak rates", add_ceilings);
}

void Profiler::read_hardware_counters() {
    add_to_results(
        "Running Nsight Compute",
        [worker = tools_.launch_worker(), is_remote = tools_.remote().has_value()](
            CompilePool& pool, Launcher&, Results& results, const Gpu& gpu, const std::stop_token& stop) -> Result<> {
            if (is_remote) return no_nsight_on_a_remote();
            return add_hardware_counts(pool, worker, results, gpu, stop);
        });
}

void Profiler::add_to_results(const std::string& doing, const Addition& addition) {
    sweeper_.launch(doing,
                    [this, addition, old = sweeper_.results()](CompilePool& pool, Launcher& launcher, const Gpu& gpu,
                                                               const std::stop_token& stop) -> Result<Sweeper::Finish> {
                        if (!old) return bad_input("There are no points to add to. Sweep first.");
                        Results results = *old;
                        SPILLWAY_TRY(addition(pool, launcher, results, gpu, stop));
                        return [this, made = std::make_shared<const Results>(std::move(results))] {
                            sweeper_.amend_results(made);
                        };
                    });
}

void Profiler::look_again() {
    const Inspection& shown = live_.shown();
    const auto counts = this->counts() != nullptr ? counts_ : nullptr;
    const auto results = sweeper_.is_running() ? nullptr : sweeper_.results();
    const decltype(grounds_) grounds{shown.ptx, shown.sass, shown.plan, counts, results};
    if (std::exchange(grounds_, grounds) == grounds) return;
    is_current_ = false;
    runner_.abandon();
    if (shown.kernel == nullptr) findings_.clear();
    emit changed();
    if (!shown.sass && shown.sass_problem.empty()) return;

    runner_.start([this, shown, counts, results, configuration = live_.shown_configuration(), gpu = live_.gpu()](
                      const std::stop_token&, const JobRunner::Post& post) {
        const Point* point = results ? point_for(*results, configuration, shown) : nullptr;
        post([this, found = findings_on(shown, gpu ? &*gpu : nullptr, counts.get(),
                                        point != nullptr ? measured_step(*results, *point) : std::nullopt)] {
            findings_ = found;
            is_current_ = true;
            emit changed();
        });
    });
}

}  // namespace spillway::gui
