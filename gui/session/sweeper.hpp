#pragma once

#include <QObject>
#include <functional>
#include <optional>
#include <string>

#include "engine/sweep/sweep.hpp"
#include "gui/session/file_jobs.hpp"
#include "gui/session/results_store.hpp"

namespace spillway::gui {

/// Runs one file's sweeps and searches in the GPU queue, and passes their points to the store.
class Sweeper : public QObject {
    Q_OBJECT

public:
    using Sweep = std::function<Result<Results>(const GpuTurn&, const SweepObserver&)>;

    Sweeper(Tools& tools, LiveBuild& live, FileJobs& jobs, ResultsStore& store);

    /// What the next sweep will try.
    [[nodiscard]] const AxesText& axes() const { return axes_; }
    void set_axes(AxesText axes);
    [[nodiscard]] bool is_thorough() const { return is_thorough_; }
    void set_thorough(bool is_thorough) { is_thorough_ = is_thorough; }
    /// Whether an edit starts the sweep again, once the user has started one for this document.
    [[nodiscard]] bool repeats() const { return repeats_; }
    void set_repeats(bool repeats);
    /// Cancels a sweep that repeats. Edits start none until the user has started another.
    void stop_repeating();
    /// "12 points: 12 caps", or why there would be no sweep.
    [[nodiscard]] Result<std::string> size() const;

    /// Does nothing while a sweep of this file is running or waiting.
    void start();
    /// Launches the points that the results lack, and keeps the others.
    void resume();
    [[nodiscard]] bool can_resume() const;
    /// Adds a sweep to the queue. The results that are shown stay until its turn comes.
    void enqueue(Sweep sweep);

signals:
    void axes_changed();
    void sweep_finished();

private:
    [[nodiscard]] Result<SweepRequest> request() const;
    void sweep(const std::shared_ptr<const Results>& earlier);
    [[nodiscard]] bool would_only_repeat(const SweepRequest& request, const Results& shown) const;
    void finish(const Result<std::string>& why_not_launched);
    void repeat_if_edited();

    Tools& tools_;
    LiveBuild& live_;
    FileJobs& jobs_;
    ResultsStore& store_;
    AxesText axes_;
    std::optional<Job> swept_;  // by the user, or by a repeat of that
    bool is_thorough_ = false;
    bool repeats_ = false;
};

}  // namespace spillway::gui
