#pragma once

#include <QObject>

#include "engine/optimize/optimize.hpp"
#include "gui/session/document.hpp"
#include "gui/session/file_jobs.hpp"
#include "gui/session/live_build.hpp"
#include "gui/session/open_headers.hpp"

namespace spillway::gui {

/// The launch that the experiment has, captured or described.
struct OwnLaunch {};

/// The file, built with its main function.
struct OwnMain {
    std::vector<std::string> arguments;
};

using OptimizeTarget = std::variant<OwnLaunch, OwnMain, ProgramRequest>;

/// Optimizes one file's kernel in the GPU queue, and holds the patch until it is applied.
class Optimizer : public QObject {
    Q_OBJECT

public:
    Optimizer(Document& document, OpenHeaders& headers, LiveBuild& live, FileJobs& jobs);

    void start(OptimizeTarget target, Seconds budget, bool allows_inexact);

    [[nodiscard]] bool is_running() const { return jobs_.has(GpuJobKind::optimization); }
    [[nodiscard]] const std::string& progress() const { return progress_; }
    /// The candidates so far.
    [[nodiscard]] const Results& candidates() const { return candidates_; }
    /// Null until it has finished.
    [[nodiscard]] const Optimization* result() const { return result_.get(); }
    [[nodiscard]] const KernelOptimization* kernel() const { return result_ ? &result_->kernels.front() : nullptr; }

    /// One for each of the kernel's edits.
    [[nodiscard]] const std::vector<bool>& chosen() const { return chosen_; }
    void choose(std::size_t edit, bool is_chosen);

    /// Of the chosen edits.
    [[nodiscard]] Result<std::string> patch() const;

    /// Writes the chosen edits into the editor, as one step to undo in each file. It saves nothing.
    [[nodiscard]] Result<> apply();

signals:
    void started();
    void changed();

private:
    [[nodiscard]] Result<SourceChange> change() const;

    Document& document_;
    OpenHeaders& headers_;
    LiveBuild& live_;
    FileJobs& jobs_;
    std::string progress_;
    Results candidates_;
    std::shared_ptr<const Optimization> result_;
    std::vector<bool> chosen_;
};

}  // namespace spillway::gui
