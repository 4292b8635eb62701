#include "gui/session/buffer_reader.hpp"

namespace spillway::gui {

void BufferReader::start() {
    jobs_.launch(GpuJobKind::snapshot,
                 [this, job = live_.configured_job()](CompilePool& pool, const Gpu& gpu,
                                                      const GpuTurn& turn) -> Result<GpuJob::Finish> {
                     SPILLWAY_TRY(job);
                     SPILLWAY_LET(snapshot, take_snapshot(pool, turn.launcher, *job, gpu, turn.stop));
                     return [this, taken = std::make_shared<const Snapshot>(std::move(snapshot))] {
                         emit snapshot_taken(taken);
                     };
                 });
}

}  // namespace spillway::gui
