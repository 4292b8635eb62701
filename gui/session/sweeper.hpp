#pragma once

#include <QObject>
#include <QTimer>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "engine/job/snapshot.hpp"
#include "engine/sweep/sweep.hpp"
#include "gui/session/job_runner.hpp"
#include "gui/session/live_build.hpp"
#include "gui/session/tools.hpp"

namespace spillway::gui {

/// Runs sweeps and whatever else launches, one at a time. Holds the results, and the one selection among their points.
class Sweeper : public QObject {
    Q_OBJECT

public:
    /// Runs on the GUI thread once a task has succeeded.
    using Finish = std::function<void()>;
    using Task = std::function<Result<Finish>(CompilePool&, Launcher&, const Gpu&, const std::stop_token&)>;

    Sweeper(Tools& tools, LiveBuild& live);

    /// What the next sweep will try.
    [[nodiscard]] const AxesText& axes() const { return axes_; }
    void set_axes(AxesText axes);
    [[nodiscard]] bool is_thorough() const { return is_thorough_; }
    void set_thorough(bool is_thorough) { is_thorough_ = is_thorough; }
    /// Whether an edit starts the sweep again, once the user has started one for this document.
    [[nodiscard]] bool repeats() const { return repeats_; }
    void set_repeats(bool repeats);
    /// "12 points: 12 caps", or why there would be no sweep.
    [[nodiscard]] Result<std::string> size() const;

    void start();

    /// Runs a sweep off the GUI thread, and shows its changes as they come.
    void follow(std::function<Result<Results>(const SweepObserver&, const std::stop_token&)> run);
    /// Launches the points that the results lack, and keeps the others.
    void resume();
    [[nodiscard]] bool can_resume() const;
    /// Launches the chosen build once and reads its buffers back.
    void start_snapshot();
    /// Runs a task that needs the GPU. `doing` starts the sentence that says so if there is none.
    void launch(const std::string& doing, Task task);
    void cancel();
    /// Forgets what has just been started, and leaves the results as they are.
    void drop();
    [[nodiscard]] bool is_running() const { return is_running_; }
    /// Whether what runs is a sweep, and not a task.
    [[nodiscard]] bool is_sweeping() const { return is_running_ && doing_.empty(); }
    [[nodiscard]] const std::string& doing() const { return doing_; }

    /// Null if there are none.
    [[nodiscard]] const std::shared_ptr<const Results>& results() const { return results_; }
    /// Those of another document or file, which the user did not sweep here.
    void set_results(std::shared_ptr<const Results> results);

    /// The same results, with more in them.
    void amend_results(std::shared_ptr<const Results> results);
    /// The sweep before the last edit, while sweeps repeat; else null.
    [[nodiscard]] const std::shared_ptr<const Results>& ghost() const { return ghost_; }
    /// Whether a sweep with no GPU has taken the place of results with times.
    [[nodiscard]] bool can_restore_times() const;
    void restore_times();
    /// Why the last sweep or task did not take place.
    [[nodiscard]] const std::string& problem() const { return problem_; }

    [[nodiscard]] std::optional<std::size_t> selection() const { return selection_; }
    void pick(std::size_t point);

signals:
    void changed();
    void axes_changed();
    void selection_changed();
    void results_replaced();
    void sweep_finished();
    void snapshot_taken(const std::shared_ptr<const Snapshot>& snapshot);

private:
    [[nodiscard]] Result<SweepRequest> request() const;
    void sweep(const std::shared_ptr<const Results>& earlier);
    [[nodiscard]] bool would_only_repeat(const SweepRequest& request) const;
    void begin(const std::string& doing, JobRunner::Job job);
    void end(const std::string& problem);

    void take_change(const ResultsChange& change);
    void show_changes();
    void apply_changes();
    void follow_choices();
    void repeat_if_edited();

    Tools& tools_;
    LiveBuild& live_;
    AxesText axes_;
    std::shared_ptr<const Results> results_;
    std::shared_ptr<Results> growing_;  // the same, while a sweep adds to them
    std::vector<ResultsChange> pending_;
    int refreshes_put_off_ = 0;
    std::optional<std::size_t> selection_;
    std::shared_ptr<const Results> ghost_;
    std::shared_ptr<const Results> last_timed_;
    std::optional<Job> swept_;  // by the user, or by a repeat of that
    std::string problem_;
    std::string doing_;
    bool is_thorough_ = false;
    bool repeats_ = false;
    bool is_running_ = false;
    QTimer refresh_;
    JobRunner runner_;
};

}  // namespace spillway::gui
