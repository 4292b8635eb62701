#include "gui/session/session_store.hpp"

#include <QDateTime>
#include <QDir>
#include <QStandardPaths>
#include <QUuid>
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/results/results_file.hpp"
#include "engine/sweep/resuming.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

constexpr const char* session_name = "session.json";

QStringList names_in(const fs::path& folder, QDir::Filters kind) {
    return QDir(qs(folder.native())).entryList(kind | QDir::Hidden | QDir::NoDotAndDotDot, QDir::Name);
}

Result<Session> read_session(const fs::path& folder) {
    if (!is_file(folder / session_name)) return Session();  // its window died before the first write
    return read_file(folder / session_name).and_then(parse_session);
}

}  // namespace

fs::path sessions_folder() {
    return to_path(QStandardPaths::writableLocation(QStandardPaths::GenericStateLocation)) / "spillway/sessions";
}

std::optional<SessionStore::Held> SessionStore::hold(const fs::path& folder) {
    auto lock = std::make_unique<QLockFile>(qs(folder.native() + ".lock"));
    lock->setStaleLockTime(0);  // only the death of its owner frees it
    if (!lock->tryLock()) return std::nullopt;
    return Held{folder, std::move(lock)};
}

SessionStore::Found SessionStore::claim() {
    Found found;
    for (const QString& name : names_in(root_, QDir::Dirs)) {
        auto held = hold(root_ / to_path(name));
        if (!held) continue;
        auto session = read_session(held->folder);
        if (!session) {
            found.problems.push_back(fmt("Cannot restore the session in {}. {} Delete that folder to discard it.",
                                         held->folder.string(), session.error().message));
            continue;
        }
        for (KeptFile& file : *session) {
            if (!file.results_name.empty()) {
                if (auto results = read_results(held->folder / file.results_name))
                    file.results = std::make_shared<const Results>(std::move(*results));
                else
                    found.problems.push_back(results.error().message);
            }
            found.files.push_back(std::move(file));
        }
        claimed_.push_back(std::move(*held));
    }
    return found;
}

Result<> SessionStore::make_folder() {
    std::error_code error;
    if (fs::create_directories(root_, error)) fs::permissions(root_, fs::perms::owner_all, error);
    if (!own_ && !error) {
        // Locked before it exists, so that no other window takes it. Names sort by age.
        const QString name = QDateTime::currentDateTimeUtc().toString("yyyyMMdd-HHmmss-") +
                             QUuid::createUuid().toString(QUuid::Id128).left(8);
        own_ = hold(root_ / to_path(name));
    }
    if (own_ && fs::create_directory(own_->folder, error)) written_.clear();
    if (own_ && !error) return {};
    return bad_input(fmt("Cannot write in {}{}. Make room there, or set XDG_STATE_HOME to a writable folder.",
                         root_.string(), error ? ": " + error.message() : ""));
}

Result<std::string> SessionStore::write_results(const KeptFile& file) {
    const std::pair key(file.results, file.is_sweeping);
    if (const auto known = written_.find(key); known != written_.end()) return known->second;
    const std::string name = fmt("results-{}.json", ++serial_);
    SPILLWAY_TRY(
        write_file(own_->folder / name,
                   spillway::to_json(file.is_sweeping ? cut_short(*file.results, "The sweep had not reached it.")
                                                      : *file.results)));
    return written_[key] = name;
}

Result<> SessionStore::write(Session session) {
    SPILLWAY_TRY(make_folder());
    // Text is kept even if there is no room for the points.
    Result<> outcome;
    for (KeptFile& file : session) {
        const auto name = file.results ? write_results(file) : std::string();
        file.results_name = name.value_or("");
        if (!name) outcome = std::unexpected(name.error());
    }
    SPILLWAY_TRY(write_file(own_->folder / session_name, to_json(session)));
    if (outcome) tidy(session);
    return outcome;
}

void SessionStore::tidy(const Session& session) {
    const auto is_used = [&](const std::string& name) {
        return name == session_name || std::ranges::contains(session, name, &KeptFile::results_name);
    };
    std::error_code error;
    std::erase_if(written_, [&](const auto& entry) { return !is_used(entry.second); });
    for (const QString& name : names_in(own_->folder, QDir::Files))
        if (!is_used(name.toStdString())) fs::remove(own_->folder / to_path(name), error);
    for (const Held& held : claimed_) fs::remove_all(held.folder, error);
    claimed_.clear();
}

}  // namespace spillway::gui
