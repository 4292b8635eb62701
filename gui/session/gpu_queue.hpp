#pragma once

#include <deque>
#include <optional>

#include "engine/remote/host.hpp"
#include "gui/session/job_runner.hpp"

namespace spillway::gui {

class GpuJobs;

enum class GpuJobKind {
    sweep,  // or a search
    optimization,
    edit_trial,
    measurement,
    pair_timing,
    snapshot,
    profile,
    point_profiles,
    peak_rates,
    hardware_counters,
    program_run,
    headroom,
    capture,
};

/// "Profiling"
[[nodiscard]] std::string doing(GpuJobKind kind);

/// What a job may use while it has the GPU.
struct GpuTurn {
    Launcher& launcher;
    const std::vector<std::string>& local_worker;  // the command, for a profiler that starts the worker itself
    std::stop_token stop;
    JobRunner::Post post;
};

struct GpuJob {
    /// Runs on the GUI thread, after the job has given up the GPU.
    using Finish = std::function<void()>;
    /// Runs off the GUI thread.
    using Work = std::function<Finish(const GpuTurn&)>;

    GpuJobKind kind = GpuJobKind::sweep;
    std::string subject;          // the name of a file or a program
    std::function<Work()> begin;  // runs on the GUI thread when the job's turn comes
};

struct QueuedJob {
    std::uint64_t id = 0;
    GpuJobKind kind = GpuJobKind::sweep;
    std::string subject;
};

/// "Profiling (sgemm.cu)"
[[nodiscard]] std::string describe(const QueuedJob& job);

/// Runs the window's GPU jobs one at a time, in the order in which `GpuJobs` added them. It makes each job's launcher,
/// and starts the next job only when that launcher has been destroyed.
class GpuQueue : public QObject {
    Q_OBJECT

public:
    explicit GpuQueue(std::vector<std::string> local_worker) : local_worker_(std::move(local_worker)) {}

    /// Where the jobs that are added from now on will run; null for this machine.
    void use_host(std::shared_ptr<RemoteHost> host) { host_ = std::move(host); }

    [[nodiscard]] std::optional<QueuedJob> running() const;
    [[nodiscard]] std::vector<QueuedJob> waiting() const;

    /// Removes a waiting job. A running one is asked to stop, and still reports what it has finished.
    void cancel(std::uint64_t id);

signals:
    void changed();

private:
    friend class GpuJobs;

    struct Entry {
        QueuedJob job;
        GpuJobs* owner = nullptr;  // null once a running job has been abandoned
        std::shared_ptr<RemoteHost> host;
        std::function<GpuJob::Work()> begin;
    };

    void add(GpuJobs& owner, GpuJob job);
    void abandon(std::uint64_t id);
    [[nodiscard]] Entry* find(std::uint64_t id);
    void release(std::shared_ptr<RemoteHost> host);
    void start_next();
    void end(const GpuJob::Finish& finish);

    std::vector<std::string> local_worker_;
    std::shared_ptr<RemoteHost> host_;
    std::optional<Entry> running_;
    std::deque<Entry> waiting_;
    std::uint64_t jobs_added_ = 0;
    JobRunner runner_;
    JobRunner releaser_;
};

}  // namespace spillway::gui
