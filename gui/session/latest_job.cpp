#include "gui/session/latest_job.hpp"

#include <utility>

namespace spillway::gui {

void LatestJob::start(std::size_t items, Work work) {
    constexpr std::size_t few = 50;
    if (items <= few) {
        runner_.abandon();
        is_running_ = false;
        next_ = nullptr;
        return work()();
    }
    if (std::exchange(is_running_, true)) {
        next_ = std::move(work);
        return;
    }
    runner_.start([this, items, work = std::move(work)](const std::stop_token&, const JobRunner::Post& post) mutable {
        post([this, items, finish = std::exchange(work, nullptr)()] {
            is_running_ = false;
            finish();
            if (next_) start(items, std::exchange(next_, nullptr));
        });
    });
}

}  // namespace spillway::gui
