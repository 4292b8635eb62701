#include "gui/session/file_watch.hpp"

#include <algorithm>
#include <ranges>

#include <sys/stat.h>

#include "gui/common/qt_text.hpp"

namespace spillway::gui {

FileWatch::FileWatch() {
    // Editors save in several steps, and between them the file is empty or not there.
    pause_.setSingleShot(true);
    pause_.setInterval(100);
    connect(&pause_, &QTimer::timeout, this, &FileWatch::look);
    connect(&watcher_, &QFileSystemWatcher::fileChanged, this, [this] {
        was_touched_ = true;
        pause_.start();
    });
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
        if (!pause_.isActive()) pause_.start();
    });
}

FileWatch::Stamp FileWatch::stamp_of(const fs::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) return {};
    return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

void FileWatch::watch(const std::set<fs::path>& files) {
    if (std::ranges::equal(files, std::views::keys(stamps_))) return;
    std::erase_if(stamps_, [&](const auto& entry) { return !files.contains(entry.first); });
    for (const fs::path& file : files) stamps_.try_emplace(file, stamp_of(file));
    arm();
}

/// A watch stays with a file that has been renamed away, so all are made anew. The folder tells of a new file.
void FileWatch::arm() {
    if (const QStringList old = watcher_.files() + watcher_.directories(); !old.isEmpty()) watcher_.removePaths(old);
    QStringList wanted;
    for (const fs::path& file : std::views::keys(stamps_)) {
        if (is_file(file)) wanted << qs(file.native());
        fs::path folder = file.parent_path();
        while (folder.has_relative_path() && !is_folder(folder)) folder = folder.parent_path();
        if (!folder.empty()) wanted << qs(folder.native());
    }
    wanted.removeDuplicates();
    if (!wanted.isEmpty()) watcher_.addPaths(wanted);
}

void FileWatch::look() {
    arm();
    bool has_changed = std::exchange(was_touched_, false);
    for (auto& [file, stamp] : stamps_) {
        const Stamp now = stamp_of(file);
        has_changed |= std::exchange(stamp, now) != now;
    }
    if (has_changed) emit changed();
}

}  // namespace spillway::gui
