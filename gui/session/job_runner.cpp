#include "gui/session/job_runner.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

namespace spillway::gui {

JobRunner::~JobRunner() {
    stop();
    runs_.clear();
}

void JobRunner::start(Job job) {
    abandon();
    runs_.remove_if([](const Run& run) { return run.has_ended.load(); });
    const Post post = [this, number = number_](std::function<void()> message) {
        const auto deliver = [this, number, message = std::move(message)] {
            if (number == number_) message();
        };
        QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
    };
    is_busy_ = true;
    Run& run = runs_.emplace_back();
    run.thread = std::jthread([this, &run, post, job = std::move(job)](const std::stop_token& stop) mutable {
        // On Linux this is the thread's own. What the job starts inherits it, so none of that keeps the window waiting.
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, getpid()) + 10);
        job(stop, post);
        post([this] { is_busy_ = false; });
        job = nullptr;  // what it holds is freed here, and not on the GUI thread
        malloc_trim(0);
        run.has_ended = true;
    });
}

void JobRunner::stop() {
    for (Run& run : runs_) run.thread.request_stop();
}

void JobRunner::abandon() {
    stop();
    ++number_;
    is_busy_ = false;
}

}  // namespace spillway::gui
