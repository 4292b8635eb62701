#pragma once

#include "gui/session/job_runner.hpp"

namespace spillway::gui {

/// Works out what a panel shows. Unlike a `JobRunner` it lets work finish, and then does only the latest that has been
/// asked for since, so that something is shown however fast the changes come.
class LatestJob : public QObject {
public:
    /// Gives what is to be done with its result on the GUI thread.
    using Work = std::function<std::function<void()>()>;

    using QObject::QObject;

    /// Work on few enough `items` is done at once.
    void start(std::size_t items, Work work);

private:
    JobRunner runner_{this};
    Work next_;
    bool is_running_ = false;
};

}  // namespace spillway::gui
