#pragma once

#include <QObject>
#include <QTimer>
#include <future>

#include "gui/session/open_files.hpp"
#include "gui/session/session_store.hpp"

namespace spillway::gui {

/// Keeps the open files, their unsaved text and their points on disk, writing off the GUI thread.
class SessionKeeper : public QObject {
    Q_OBJECT
public:
    SessionKeeper(OpenFiles& files, fs::path folder);
    ~SessionKeeper() override;

    struct Return {
        std::size_t unsaved = 0;  // the files whose unsaved text came back
        std::vector<std::string> problems;
    };

    /// Brings back what earlier windows left, and from then on keeps this one. It launches nothing.
    [[nodiscard]] Return start();
    /// For a window that closes: the user has saved or given up the unsaved text.
    void finish();

signals:
    void failed(const QString& message);

private:
    void write_soon();
    void write();
    void wait();

    OpenFiles& files_;
    SessionStore store_;  // belongs to `writing_` while that runs
    bool is_keeping_ = false;
    bool has_failed_ = false;
    QTimer pause_;
    std::future<void> writing_;
};

}  // namespace spillway::gui
