#pragma once

#include "gui/session/gpu_queue.hpp"

namespace spillway::gui {

/// The jobs in the GPU queue that belong to one file or one dialog. They are abandoned when it is destroyed.
class GpuJobs : public QObject {
    Q_OBJECT

public:
    explicit GpuJobs(GpuQueue& queue);
    ~GpuJobs() override;

    /// If a job of the same kind is waiting, the new one takes its place.
    void add(GpuJob job);

    /// As `GpuQueue::cancel`. With no kind, all of them.
    void cancel(std::optional<GpuJobKind> kind = {});
    /// Cancels, and drops whatever a running job still reports.
    void abandon(std::optional<GpuJobKind> kind = {});

    [[nodiscard]] std::optional<GpuJobKind> running() const;
    /// Whether one is running or waiting.
    [[nodiscard]] bool is_busy() const { return !ids_of({}).empty(); }
    [[nodiscard]] bool has(GpuJobKind kind) const { return !ids_of(kind).empty(); }
    /// What the running job does, or else what the first one waits for; empty if there are none.
    [[nodiscard]] std::string status() const;
    /// The same, for the job of one kind.
    [[nodiscard]] std::string status_of(GpuJobKind kind) const;

signals:
    void changed();
    void cancelled(GpuJobKind kind);

private:
    [[nodiscard]] std::vector<std::uint64_t> ids_of(std::optional<GpuJobKind> kind) const;
    [[nodiscard]] std::string waiting_text() const;

    GpuQueue& queue_;
    bool was_busy_ = false;
};

}  // namespace spillway::gui
