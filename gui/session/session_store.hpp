#pragma once

#include <QLockFile>
#include <map>
#include <memory>

#include "gui/session/session.hpp"

namespace spillway::gui {

/// $XDG_STATE_HOME/spillway/sessions.
[[nodiscard]] fs::path sessions_folder();

/// Each window has a folder for its session, which it holds locked. One whose lock is free was left by a window that
/// has closed or died. Use it from one thread at a time.
class SessionStore {
public:
    explicit SessionStore(fs::path root) : root_(std::move(root)) {}

    struct Found {
        Session files;
        std::vector<std::string> problems;
    };

    /// Takes over the sessions that were left. Their folders go once `write` has succeeded; one that could not be
    /// read stays.
    [[nodiscard]] Found claim();
    /// Replaces this window's session in one step.
    [[nodiscard]] Result<> write(Session session);

private:
    struct Held {
        fs::path folder;
        std::unique_ptr<QLockFile> lock;
    };

    static std::optional<Held> hold(const fs::path& folder);
    [[nodiscard]] Result<> make_folder();
    [[nodiscard]] Result<std::string> write_results(const KeptFile& file);
    void tidy(const Session& session);

    fs::path root_;
    std::optional<Held> own_;
    std::vector<Held> claimed_;
    std::map<std::pair<std::shared_ptr<const Results>, bool>, std::string> written_;  // the flag is `is_sweeping`
    int serial_ = 0;
};

}  // namespace spillway::gui
