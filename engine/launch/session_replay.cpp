// The launches of a session that are made with a capture's own cubin.

#include "engine/compile/cubin.hpp"
#include "engine/launch/printed.hpp"
#include "engine/launch/session.hpp"
#include "engine/system/process.hpp"

namespace spillway {

Result<> Session::start_replay(Replay replay, Preparation preparation) {
    SPILLWAY_LET(buffers,
                 replay_.emplace(std::move(replay)).make_buffers(std::move(preparation.workload.buffers), &support_));
    buffers_ = std::move(buffers);
    if (!preparation.reproduces) return {};
    SPILLWAY_LET(kernel, load(reference_.emplace(replay_->original())));
    const auto launch = [&] {
        return launch_on_fresh_inputs(kernel, preparation.timeout_seconds).transform_error([](const Error& error) {
            return Error{error.kind,
                         "In the captured cubin, which may use memory that a capture does not hold: " + error.message};
        });
    };
    if (preparation.looks_for_outputs && std::ranges::none_of(buffers_, &DeviceBuffer::expected_output)) {
        const auto start = Clock::now();
        SPILLWAY_TRY(launch());
        SPILLWAY_TRY(clear_outputs(kernel, 1 + (10 * Seconds(Clock::now() - start).count())));
    }
    SPILLWAY_LET(reproduced, check_.reproduce(support_, writable(), preparation.tolerance, launch));
    reproduced_ = std::move(reproduced);
    take_printed();
    return {};
}

Result<> Session::clear_outputs(Loaded& kernel, double timeout_seconds) {
    OutputCheck::Buffers largest_first = writable();
    std::ranges::stable_sort(largest_first, std::greater(),
                             [](const DeviceBuffer* buffer) { return buffer->spec().bytes(); });
    int tries_left = 32;
    bool has_found = false;
    for (const bool of_floats : {true, false}) {  // zeroed integers are likelier to lead the kernel astray
        for (DeviceBuffer* buffer : has_found ? OutputCheck::Buffers() : largest_first) {
            const Buffer& spec = buffer->spec();
            if (!spec.captured || !spec.captured->may_be_output || !spec.checked ||
                is_floating(spec.runs.front().scalar) != of_floats || tries_left-- <= 0)
                continue;
            SPILLWAY_LET(is_output, clear_output(*buffer, kernel, timeout_seconds));
            has_found |= is_output;
        }
    }
    return {};
}

Result<bool> Session::clear_output(DeviceBuffer& buffer, Loaded& kernel, double timeout_seconds) {
    const std::uint64_t bytes = buffer.spec().bytes();
    SPILLWAY_TRY(restore_all());
    SPILLWAY_TRY(buffer.keep_as_expected_output());
    SPILLWAY_TRY(check(driver().cuMemsetD8(buffer.address(), 0, bytes), "Clearing a buffer"));
    SPILLWAY_TRY(buffer.copy_array(ArrayCopy::into_array));
    SPILLWAY_TRY(kernel.enqueue());
    SPILLWAY_TRY(wait_for_gpu(timeout_seconds));
    SPILLWAY_TRY(finish_launch());
    SPILLWAY_TRY(support_.clear_where(buffer.input(), buffer.address(), bytes));

    SPILLWAY_LET(is_unwritten, support_.identical(buffer.input(), buffer.expected_output(), bytes));
    bool is_output = !is_unwritten;
    if (is_output) SPILLWAY_TRY(launch_on_fresh_inputs(kernel, timeout_seconds));
    for (const DeviceBuffer* each : is_output ? writable() : OutputCheck::Buffers()) {
        SPILLWAY_LET(same, support_.identical(each->address(), each->expected_output_or_input(), each->spec().bytes()));
        is_output &= same;
    }
    if (is_output) cleared_.insert(&buffer);
    if (!is_output) buffer.forget_expected_output();
    return is_output;
}

Outcome Session::run(const OriginalTrial& trial) {
    if (!replay_) return {Status::invalid_launch, "The workload is not a capture."};
    return run(Trial{replay_->original(), trial.timing, trial.tolerance});
}

Result<> Session::run(const FirstBlocksTrial& trial) {
    if (!replay_) return bad_input("The workload is not a capture.");
    Launch launch = replay_->original();
    if (LaunchConfig& config = launch.call.config;
        !config.cluster && !config.cooperative && !has_cluster_size(launch.cubin, launch.symbol))
        config.grid = {std::min(config.grid.x, trial.blocks)};
    auto launched = load_and_launch(launch, trial.timeout_seconds);
    take_printed();
    return launched;
}

}  // namespace spillway
