#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <array>
#include <map>
#include <set>

#include "engine/system/files.hpp"

namespace spillway::gui {

/// Says when one of some files is written, replaced, deleted or made, once for a burst of that.
class FileWatch : public QObject {
    Q_OBJECT
public:
    FileWatch();

    /// The files need not exist.
    void watch(const std::set<fs::path>& files);

signals:
    void changed();

private:
    using Stamp = std::array<std::int64_t, 4>;

    static Stamp stamp_of(const fs::path& file);
    void arm();
    void look();

    std::map<fs::path, Stamp> stamps_;
    bool was_touched_ = false;
    QFileSystemWatcher watcher_;
    QTimer pause_;
};

}  // namespace spillway::gui
