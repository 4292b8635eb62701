// The launches of a session that are made to profile a kernel.

#include <algorithm>
#include <map>

#include "engine/base/text.hpp"
#include "engine/launch/pc_sampler.hpp"
#include "engine/launch/printed.hpp"
#include "engine/launch/session.hpp"

namespace spillway {
namespace {

Result<std::vector<Counter>> read_counters(const Module& module, const CounterTable& table) {
    const auto address = module.variable(table.symbol, table.bytes());
    if (!address) return bad_input("The instrumented kernel has no counters.");
    std::vector<Counter> all(table.counters * table.copies);
    SPILLWAY_TRY(check(driver().cuMemcpyDtoH(all.data(), *address, table.bytes()), "Reading the counters"));
    for (std::size_t i = table.counters; i < all.size(); ++i) {
        Counter& sum = all[i % table.counters];
        sum.warps += all[i].warps;
        sum.lanes += all[i].lanes;
        sum.cost += all[i].cost;
        sum.least += all[i].least;
    }
    all.resize(table.counters);
    return all;
}

}  // namespace

Result<Counted> Session::count(const CountingTrial& trial) {
    const auto launch = [&](const Launch& which, double timeout_seconds) {
        auto launched = load_and_launch(which, timeout_seconds);
        take_printed();
        return launched;
    };
    SPILLWAY_TRY(launch(trial.plain, trial.timeout_seconds));
    SPILLWAY_LET(changed, written());
    std::map<const DeviceBuffer*, DeviceMemory> outputs;
    for (const DeviceBuffer* buffer : changed) {
        if (!buffer->spec().checked) continue;
        SPILLWAY_LET(output, buffer->duplicate("the uninstrumented launch's"));
        outputs[buffer] = std::move(output);
    }
    const auto difference_in = [&](const DeviceBuffer* buffer) -> Result<std::string> {
        if (!buffer->spec().checked || buffer->address() == 0) return "";
        const CUdeviceptr want = outputs.contains(buffer) ? outputs.at(buffer).address() : buffer->input();
        SPILLWAY_LET(tally, compare_contents(support_, *buffer, buffer->address(), want, {trial.tolerance}));
        return tally.differing == 0 ? "" : describe_difference(*buffer, want, "the uninstrumented launch", tally);
    };

    const auto launched = launch({trial.copy, trial.plain.symbol, trial.plain.call}, trial.copy_timeout_seconds());
    if (!launched) return fail(launched.error().kind, "In the instrumented launch: " + launched.error().message);
    SPILLWAY_LET(counters, read_counters(module_, trial.table));
    std::vector<std::pair<const DeviceBuffer*, std::string>> differences;
    for (const DeviceBuffer* buffer : writable()) {
        SPILLWAY_LET(difference, difference_in(buffer));
        if (!difference.empty()) differences.emplace_back(buffer, difference);
    }

    Counted counted{std::move(counters)};
    if (!differences.empty()) SPILLWAY_TRY(launch(trial.plain, trial.timeout_seconds));
    for (const auto& [buffer, difference] : differences) {
        SPILLWAY_LET(from_itself, difference_in(buffer));
        if (from_itself.empty()) return Counted{.mismatch = difference};
        counted.remarks.push_back(
            fmt("The kernel's output varies in '{}' from one launch to the next (atomics, or a race), so the "
                "instrumented launch was not checked there.",
                buffer->spec().name));
    }
    return counted;
}

Result<> Session::watch(const WatchedTrial& trial) {
    SPILLWAY_LET(kernel, load(trial.launch));
    SPILLWAY_TRY(restore_all());
    if (trial.cache == CacheMode::warm) {  // as between timed launches
        SPILLWAY_TRY(launch_on_fresh_inputs(kernel, trial.timeout_seconds));
        SPILLWAY_LET(changed, written());
        SPILLWAY_TRY(launch_on_fresh_inputs(kernel, trial.timeout_seconds));
        SPILLWAY_TRY(restore_for_timing(changed));
    }
    SPILLWAY_TRY(check(driver().start_profiler(), "Starting the profiler"));
    auto launched = kernel.enqueue().and_then([&] { return wait_for_gpu(trial.timeout_seconds); });
    if (launched || launched.error().kind == ErrorKind::bad_input) driver().stop_profiler();  // else it might hang
    take_printed();
    return launched;
}

Result<Sampled> Session::sample_stalls(const SamplingTrial& trial) {
    const Timing& timing = trial.timing;
    SPILLWAY_LET(kernel, load(trial.launch));
    SPILLWAY_TRY(launch_on_fresh_inputs(kernel, timing.timeout_seconds));
    take_printed();
    SPILLWAY_LET(changed, written());
    const Trial timed{.timing = timing, .initial = InitialSamples{.samples = 7}};
    SPILLWAY_LET(times, trial.time_ms ? std::vector{*trial.time_ms} : sample(kernel, changed, timed, std::nullopt));
    if (times.empty()) return bad_input("Profiling needs a time. Set timing.samples above 0.");
    std::ranges::sort(times);
    const double median_ms = (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;

    support_.stop_cupti();
    const auto prepare = [&]() -> Result<> {
        SPILLWAY_TRY(restore_for_timing(changed));
        if (timing.cache == CacheMode::flushed) SPILLWAY_TRY(support_.flush_l2());
        return wait_for_gpu(timing.timeout_seconds);
    };
    const auto launch = [&] {
        auto launched = kernel.enqueue().and_then([&] { return wait_for_gpu(timing.timeout_seconds); });
        take_printed();
        return launched;
    };
    const auto busy = static_cast<int>(std::min<double>(gpu_.multiprocessors, kernel.config.grid.volume()));
    SPILLWAY_LET(image, linked_image(trial.launch.cubin));
    auto samples = sample_program_counters({trial.cupti, busy, median_ms, image}, {prepare, launch});
    if (!samples && samples.error().kind == ErrorKind::missing) return Sampled{median_ms, {}, samples.error().message};
    SPILLWAY_TRY(samples);
    return Sampled{median_ms, std::move(*samples)};
}

}  // namespace spillway
