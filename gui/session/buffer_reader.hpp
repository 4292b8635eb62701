#pragma once

#include "engine/job/snapshot.hpp"
#include "gui/session/file_jobs.hpp"

namespace spillway::gui {

/// Launches the chosen build once and reads its buffers back.
class BufferReader : public QObject {
    Q_OBJECT

public:
    BufferReader(const LiveBuild& live, FileJobs& jobs) : live_(live), jobs_(jobs) {}

    void start();

signals:
    void snapshot_taken(const std::shared_ptr<const Snapshot>& snapshot);

private:
    const LiveBuild& live_;
    FileJobs& jobs_;
};

}  // namespace spillway::gui
