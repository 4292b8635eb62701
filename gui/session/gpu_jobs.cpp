#include "gui/session/gpu_jobs.hpp"

#include "engine/base/text.hpp"

namespace spillway::gui {

GpuJobs::GpuJobs(GpuQueue& queue) : queue_(queue) {
    connect(&queue, &GpuQueue::changed, this, [this] {
        if (std::exchange(was_busy_, is_busy()) || is_busy()) emit changed();
    });
}

GpuJobs::~GpuJobs() {
    disconnect(&queue_, nullptr, this, nullptr);
    abandon();
}

void GpuJobs::add(GpuJob job) {
    queue_.add(*this, std::move(job));
}

void GpuJobs::cancel(std::optional<GpuJobKind> kind) {
    for (const std::uint64_t id : ids_of(kind)) queue_.cancel(id);
}

void GpuJobs::abandon(std::optional<GpuJobKind> kind) {
    for (const std::uint64_t id : ids_of(kind)) queue_.abandon(id);
}

std::optional<GpuJobKind> GpuJobs::running() const {
    const auto& entry = queue_.running_;
    return entry && entry->owner == this ? std::optional(entry->job.kind) : std::nullopt;
}

std::vector<std::uint64_t> GpuJobs::ids_of(std::optional<GpuJobKind> kind) const {
    std::vector<std::uint64_t> ids;
    const auto consider = [&](const GpuQueue::Entry& entry) {
        if (entry.owner == this && (!kind || entry.job.kind == kind)) ids.push_back(entry.job.id);
    };
    if (queue_.running_) consider(*queue_.running_);
    for (const GpuQueue::Entry& entry : queue_.waiting_) consider(entry);
    return ids;
}

std::string GpuJobs::status() const {
    if (const auto kind = running()) return status_of(*kind);
    return is_busy() ? waiting_text() : "";
}

std::string GpuJobs::status_of(GpuJobKind kind) const {
    if (running() == kind) return doing(kind) + "\u2026";
    return has(kind) ? waiting_text() : "";
}

std::string GpuJobs::waiting_text() const {
    const auto ahead = queue_.running();
    return ahead ? fmt("Waiting in the GPU queue. Running now: {}.", describe(*ahead)) : "Waiting in the GPU queue.";
}

}  // namespace spillway::gui
