#include "gui/session/session_keeper.hpp"

#include "gui/common/qt_text.hpp"

namespace spillway::gui {

SessionKeeper::SessionKeeper(OpenFiles& files, fs::path folder) : files_(files), store_(std::move(folder)) {
    pause_.setSingleShot(true);
    pause_.setInterval(500);
    connect(&pause_, &QTimer::timeout, this, &SessionKeeper::write);
    for (const auto signal : {&OpenFiles::changed, &OpenFiles::edited})
        connect(&files, signal, this, &SessionKeeper::write_soon);
}

SessionKeeper::~SessionKeeper() {
    wait();
    if (is_keeping_) std::ignore = store_.write(files_.session());
}

SessionKeeper::Return SessionKeeper::start() {
    const auto [session, problems] = store_.claim();
    Return back{.problems = problems};
    for (std::string& problem : files_.restore(session)) back.problems.push_back(std::move(problem));
    for (const KeptFile& file : session) back.unsaved += file.unsaved ? 1 : 0;
    is_keeping_ = true;
    write_soon();
    return back;
}

void SessionKeeper::finish() {
    if (!std::exchange(is_keeping_, false)) return;
    pause_.stop();
    wait();
    Session session = files_.session();
    for (KeptFile& file : session) file.unsaved.reset();
    std::erase_if(session, [](const KeptFile& file) { return file.origin.empty(); });
    std::ignore = store_.write(std::move(session));
}

/// Further changes do not put the write off, or steady typing would never be kept.
void SessionKeeper::write_soon() {
    if (is_keeping_ && !pause_.isActive()) pause_.start();
}

void SessionKeeper::write() {
    if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        return write_soon();
    writing_ = std::async(std::launch::async, [this, session = files_.session()]() mutable {
        QMetaObject::invokeMethod(
            this,
            [this, written = store_.write(std::move(session))] {
                if (!std::exchange(has_failed_, !written) && !written)
                    emit failed("Unsaved work could not be restored after a crash. " + qs(written.error().message));
            },
            Qt::QueuedConnection);
    });
}

void SessionKeeper::wait() {
    if (writing_.valid()) writing_.wait();
}

}  // namespace spillway::gui
