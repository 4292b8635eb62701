#pragma once

#include <QObject>
#include <atomic>
#include <functional>
#include <list>
#include <thread>

namespace spillway::gui {

/// Runs one job at a time off the GUI thread. A new job stops the old one, and what that still says is dropped.
class JobRunner : public QObject {
    Q_OBJECT
public:
    /// Runs a function on the GUI thread, unless the job has been replaced by then.
    using Post = std::function<void(std::function<void()>)>;
    using Job = std::function<void(const std::stop_token&, const Post&)>;

    using QObject::QObject;
    ~JobRunner() override;

    void start(Job job);
    /// Asks the job to end; what it says as it does still arrives.
    void stop();
    /// Stops the job and drops what it says.
    void abandon();

    /// Whether anything that the present job says may still arrive.
    [[nodiscard]] bool is_busy() const { return is_busy_; }

private:
    struct Run {
        std::atomic<bool> has_ended = false;
        std::jthread thread;
    };

    std::list<Run> runs_;  // a stopped job is joined once it has ended, never waited for
    std::uint64_t number_ = 0;
    bool is_busy_ = false;
};

}  // namespace spillway::gui
