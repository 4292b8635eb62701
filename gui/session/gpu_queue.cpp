#include "gui/session/gpu_queue.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/text.hpp"
#include "gui/session/gpu_jobs.hpp"

namespace spillway::gui {

std::string doing(GpuJobKind kind) {
    switch (kind) {
        case GpuJobKind::sweep: return "Sweeping";
        case GpuJobKind::optimization: return "Optimizing";
        case GpuJobKind::edit_trial: return "Trying the edit";
        case GpuJobKind::measurement: return "Measuring";
        case GpuJobKind::pair_timing: return "Timing the two builds";
        case GpuJobKind::snapshot: return "Viewing the buffers";
        case GpuJobKind::profile: return "Profiling";
        case GpuJobKind::point_profiles: return "Profiling the points";
        case GpuJobKind::peak_rates: return "Measuring the GPU's peak rates";
        case GpuJobKind::hardware_counters: return "Running Nsight Compute";
        case GpuJobKind::program_run: return "Running the program";
        case GpuJobKind::headroom: return "Counting the work of the program's kernels";
        case GpuJobKind::capture: return "Running the program again, to capture the launch";
    }
    std::unreachable();
}

std::string describe(const QueuedJob& job) {
    return fmt("{} ({})", doing(job.kind), job.subject);
}

std::optional<QueuedJob> GpuQueue::running() const {
    return running_.transform([](const Entry& entry) { return entry.job; });
}

std::vector<QueuedJob> GpuQueue::waiting() const {
    std::vector<QueuedJob> jobs(waiting_.size());
    std::ranges::transform(waiting_, jobs.begin(), &Entry::job);
    return jobs;
}

GpuQueue::Entry* GpuQueue::find(std::uint64_t id) {
    if (running_ && running_->job.id == id) return &*running_;
    const auto found = std::ranges::find(waiting_, id, [](const Entry& entry) { return entry.job.id; });
    return found == waiting_.end() ? nullptr : &*found;
}

void GpuQueue::add(GpuJobs& owner, GpuJob job) {
    Entry entry{{++jobs_added_, job.kind, std::move(job.subject)}, &owner, host_, std::move(job.begin)};
    const auto earlier = std::ranges::find_if(
        waiting_, [&](const Entry& other) { return other.owner == &owner && other.job.kind == job.kind; });
    if (earlier == waiting_.end())
        waiting_.push_back(std::move(entry));
    else
        release(std::exchange(*earlier, std::move(entry)).host);
    start_next();
    emit changed();
}

void GpuQueue::cancel(std::uint64_t id) {
    Entry* entry = find(id);
    if (entry == nullptr) return;
    GpuJobs* owner = entry->owner;
    const GpuJobKind kind = entry->job.kind;
    if (running_ && entry == &*running_)
        runner_.stop();
    else
        abandon(id);
    if (owner != nullptr) emit owner->cancelled(kind);
}

void GpuQueue::abandon(std::uint64_t id) {
    Entry* entry = find(id);
    if (entry == nullptr) return;
    if (running_ && entry == &*running_) {
        running_->owner = nullptr;
        runner_.stop();
    } else {
        release(std::move(entry->host));
        std::erase_if(waiting_, [id](const Entry& each) { return each.job.id == id; });
    }
    emit changed();
}

/// The last owner of a host waits for its connection to close, which the GUI thread must not do.
void GpuQueue::release(std::shared_ptr<RemoteHost> host) {
    if (host && host != host_)
        releaser_.start(
            [host = std::move(host)](const std::stop_token&, const JobRunner::Post&) mutable { host.reset(); });
}

void GpuQueue::start_next() {
    if (running_ || waiting_.empty()) return;
    running_ = std::move(waiting_.front());
    waiting_.pop_front();
    GpuJob::Work work = std::exchange(running_->begin, nullptr)();
    runner_.start([this, work = std::move(work), host = std::move(running_->host), worker = local_worker_](
                      const std::stop_token& stop, const JobRunner::Post& post) {
        const auto post_to_owner = [this, &post](std::function<void()> message) {
            post([this, message = std::move(message)] {
                if (running_->owner != nullptr) message();
            });
        };
        GpuJob::Finish finish;
        {
            Launcher launcher = host ? host->launcher() : Launcher(worker);
            finish = work({launcher, worker, stop, post_to_owner});
        }
        post([this, finish = std::move(finish)] { end(finish); });
    });
}

void GpuQueue::end(const GpuJob::Finish& finish) {
    const bool is_wanted = running_->owner != nullptr;
    running_.reset();
    if (is_wanted) finish();
    start_next();
    emit changed();
}

}  // namespace spillway::gui
