#include "gui/session/file_jobs.hpp"

namespace spillway::gui {

Result<Gpu> gpu_at(int index, const GpuTurn& turn) {
    SPILLWAY_LET(gpus, turn.launcher.gpus(turn.stop));
    if (index < std::ssize(gpus)) return gpus[index];
    return fail(ErrorKind::missing, "The chosen GPU is no longer there. Choose another.");
}

FileJobs::FileJobs(Tools& tools, const Document& document, const LiveBuild& live)
    : GpuJobs(tools.gpu_queue()), tools_(tools), document_(document), live_(live) {
    connect(&tools, &Tools::gpus_found, this, [this] {
        const auto& gpus = tools_.machine().gpus;
        const bool has_failed = tools_.remote() && tools_.knows_gpus() && !gpus;
        if (!is_busy()) set_problem(has_failed ? gpus.error().message : "");
    });
}

void FileJobs::add(GpuJobKind kind, std::function<GpuJob::Work()> begin) {
    problem_.clear();
    // The compiler reads headers from disk, so a job that has waited could launch code that nobody asked for.
    const auto read_headers = [source = live_.source(), headers = live_.latest().headers] {
        return hashes_of(source, headers);
    };
    const auto begin_if_unchanged = [this, begin = std::move(begin), read_headers,
                                     asked = read_headers()]() -> GpuJob::Work {
        if (!differ(asked, read_headers())) return begin();
        return [this](const GpuTurn&) -> GpuJob::Finish {
            return [this] {
                set_problem("A header changed while the job was waiting, so it did not run. Start it again.");
            };
        };
    };
    GpuJobs::add({kind, document_.name(), begin_if_unchanged});
}

void FileJobs::launch(GpuJobKind kind, Task task) {
    launch_with_latest(kind, [task = std::move(task)] { return task; });
}

void FileJobs::launch_with_latest(GpuJobKind kind, std::function<Task()> make) {
    const auto gpu = live_.gpu();
    if (!gpu) return set_problem(doing(kind) + " needs a GPU, and none was found.");
    if (!tools_.pool()) return report(tools_.pool().error());
    add(kind, [this, make = std::move(make), gpu = *gpu, pool = *tools_.pool()]() -> GpuJob::Work {
        return [this, task = make(), gpu, pool](const GpuTurn& turn) -> GpuJob::Finish {
            const Result<Gpu> now = turn.launcher.is_remote() ? gpu_at(gpu.index, turn) : gpu;
            auto finish = now.and_then([&](const Gpu& found) { return task(*pool, found, turn); });
            if (finish) return std::move(*finish);
            return [this, error = finish.error()] { report(error); };
        };
    });
}

void FileJobs::set_problem(std::string problem) {
    if (problem == problem_) return;
    problem_ = std::move(problem);
    emit changed();
}

void FileJobs::report(const Error& error) {
    if (error.kind != ErrorKind::cancelled) set_problem(error.message);
}

}  // namespace spillway::gui
