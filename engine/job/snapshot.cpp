#include "engine/job/snapshot.hpp"

#include "engine/base/text.hpp"
#include "engine/job/staging.hpp"
#include "engine/launch/fill.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

Result<Snapshot> take_snapshot(CompilePool& pool, Launcher& launcher, const Job& job, const Gpu& gpu,
                               const std::stop_token& stop) {
    SPILLWAY_LET(staged, stage(pool, launcher, job, gpu, stop));
    LaunchPlan& plan = staged.plan;
    SPILLWAY_LET(launch, make_launch(staged.build, plan.call));
    plan.timing.samples = 0;

    Snapshot snapshot{.outcome = launcher.launch({launch, plan.timing, plan.tolerance}, stop)};
    if (snapshot.outcome.status != Status::ok && snapshot.outcome.status != Status::mismatch)
        return fail(stop.stop_requested() ? ErrorKind::cancelled : ErrorKind::failed, snapshot.outcome.cause);
    for (const Buffer& buffer : plan.workload.buffers) {
        SPILLWAY_LET(after, launcher.read(snapshot.buffers.size(), stop));
        const bool is_known = !plan.setup && buffer.fill.kind != FillKind::initial;
        snapshot.buffers.push_back({buffer, is_known ? fill_bytes(buffer, plan.workload.seed) : "", std::move(after)});
    }
    return snapshot;
}

std::string buffer_as_npy(const Buffer& buffer, const std::string& bytes) {
    const Run& run = buffer.runs.front();
    if (run.count * size_of(run.scalar) == buffer.element_bytes) return to_npy({run.scalar, bytes}, run.count);
    return to_npy({Scalar::u8, bytes}, buffer.element_bytes);
}

std::string element_text(const Buffer& buffer, std::string_view bytes, std::size_t index) {
    constexpr std::size_t most_shown = 16;
    std::vector<std::string> numbers;
    for (const Run& run : buffer.runs) {
        for (std::size_t i = 0; i < run.count; ++i) {
            if (numbers.size() == most_shown) return join(numbers, ", ") + ", ...";
            const long double value =
                load(run.scalar, &bytes.at((index * buffer.element_bytes) + run.offset + (i * size_of(run.scalar))));
            if (!is_floating(run.scalar))
                numbers.push_back(fmt("{:.0f}", value));
            else
                numbers.push_back(run.scalar == Scalar::f64 ? fmt("{}", static_cast<double>(value))
                                                            : fmt("{}", static_cast<float>(value)));
        }
    }
    return join(numbers, ", ");
}

}  // namespace spillway
