#pragma once

#include "gui/session/gpu_jobs.hpp"
#include "gui/session/live_build.hpp"
#include "gui/session/tools.hpp"

namespace spillway::gui {

/// One file's jobs in the GPU queue, and why the last of them failed.
class FileJobs : public GpuJobs {
public:
    /// Runs off the GUI thread. What it returns runs on the GUI thread.
    using Task = std::function<Result<GpuJob::Finish>(CompilePool&, const Gpu&, const GpuTurn&)>;

    FileJobs(Tools& tools, const Document& document, const LiveBuild& live);

    void add(GpuJobKind kind, std::function<GpuJob::Work()> begin);
    /// Adds a task for the GPU that is chosen now, or reports that there is none.
    void launch(GpuJobKind kind, Task task);
    /// As `launch`, for a task that needs the results of the jobs before it: `make` is called when its turn comes.
    void launch_with_latest(GpuJobKind kind, std::function<Task()> make);

    /// It stays until the next job is added.
    [[nodiscard]] const std::string& problem() const { return problem_; }
    void set_problem(std::string problem);
    /// Sets the problem, unless the error only says that the job was cancelled.
    void report(const Error& error);

private:
    Tools& tools_;
    const Document& document_;
    const LiveBuild& live_;
    std::string problem_;
};

/// Asks the launcher, since a remote may have other GPUs in a new Slurm job.
[[nodiscard]] Result<Gpu> gpu_at(int index, const GpuTurn& turn);

}  // namespace spillway::gui
