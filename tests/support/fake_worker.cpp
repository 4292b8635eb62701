// Stands in for the launch worker where there is no GPU, and for a compiler that hangs.

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include <poll.h>
#include <unistd.h>

#include "engine/worker/frame.hpp"
#include "engine/worker/protocol.hpp"
#include "engine/worker/worker_capture.hpp"

namespace {

using namespace spillway;

/// What a launch does, by the kernel's first argument. Any other value succeeds.
enum Mode {
    faults = 1,
    times_out,
    mismatches,
    crashes,
    hangs,
    disagrees_on_occupancy,
    copy_faults = 101,
    copy_mismatches,
    faults_in_a_round,
    has_no_rights,
    skips_output,
    needs_its_data,
    overruns,
    races,
    has_unstable_output
};

int mode_of(const Launch& launch) {
    int mode = 0;
    std::memcpy(&mode, launch.call.arguments.at(0).bytes.data(), sizeof mode);
    return mode;
}

/// Larger code takes longer, which gives a sweep's points different times. A mode of 1,000 or more is microseconds.
double time_of(const Launch& launch) {
    return (mode_of(launch) >= 1000 ? mode_of(launch) : static_cast<double>(launch.cubin.size())) / 1000;
}

/// Like the real worker, it ends early if nobody is left to read its answers.
[[noreturn]] void hang() {
    pollfd output{.fd = STDOUT_FILENO};
    poll(&output, 1, 25'000);
    _exit(1);
}

struct Fake {
    std::ofstream log;
    std::ofstream rounds;
    bool has_reference = false;

    Reply operator()(ListGpus) {
        return std::vector<Gpu>{{0, "Test <GPU> & co", 90, 100, 1ULL << 34U, 1 << 20, 227 * 1024, 13000}};
    }
    Reply operator()(OpenGpu) { return std::uint64_t{1} << 34U; }
    Reply operator()(const Preparation& preparation) {
        log << "prepare\n" << std::flush;
        if (preparation.workload.capture && preparation.workload.capture->path.stem() == "taken")
            return Error{ErrorKind::address_taken, "Its addresses are in use."};
        has_reference = false;
        workload = preparation.workload;
        return Done{};
    }
    Reply operator()(ReadBuffer request) {
        const Buffer& buffer = workload.buffers.at(request.buffer);
        return buffer.expected.empty() ? std::string(buffer.bytes(), '\0') : buffer.expected;
    }
    /// Every instruction is run by 100 full warps, and every access costs four times what it might.
    Reply operator()(const CountingTrial& trial) {
        const int mode = mode_of(trial.plain);
        log << "count " << mode << '\n' << std::flush;
        if (mode == faults || mode == copy_faults) return Error{ErrorKind::failed, "an illegal access"};
        if (mode == copy_mismatches) return Counted{.mismatch = "'out' differs."};
        return Counted{std::vector<Counter>(trial.table.counters, {100, 3200, 400, 100})};
    }
    Reply operator()(const WatchedTrial& trial) {
        log << "watch " << mode_of(trial.launch) << '\n' << std::flush;
        if (mode_of(trial.launch) == faults) return Error{ErrorKind::failed, "an illegal access"};
        return Done{};
    }
    /// The first eight instructions issue equally often, and the third waits for memory for half of the time.
    Reply operator()(const SamplingTrial& trial) {
        const int mode = mode_of(trial.launch);
        log << "sample " << mode << '\n' << std::flush;
        if (mode == faults) return Error{ErrorKind::failed, "an illegal access"};
        Sampled sampled{trial.time_ms.value_or(time_of(trial.launch))};
        if (mode == has_no_rights) return Sampled{sampled.time_ms, {}, no_profiler_rights().error().message};
        for (std::uint64_t i = 0; i < 8; ++i)
            sampled.samples.push_back({trial.launch.symbol, 16 * i, Stall::selected, 100});
        sampled.samples.push_back({trial.launch.symbol, 32, Stall::long_scoreboard, 800});
        return sampled;
    }
    Reply operator()(const WarmUp&) { return Done{}; }
    Reply operator()(const Round& round) {
        RoundTimes times;
        for (const Launch& launch : round.launches) {
            rounds << mode_of(launch) << ' ';
            if (mode_of(launch) == faults_in_a_round) return Error{ErrorKind::failed, "a late illegal access"};
            auto& samples = times.samples_ms.emplace_back(round.timing.samples.value(), time_of(launch));
            for (std::size_t i = 0; i < samples.size(); ++i) samples[i] *= std::array{1.0, 1.001, 0.999}.at(i % 3);
        }
        rounds << '\n' << std::flush;
        return times;
    }
    Reply operator()(const OriginalTrial& trial) {
        log << "original\n" << std::flush;
        const double ms = trial.timing.cache == CacheMode::flushed ? 2 : 1;
        return Outcome{.samples_ms = {1.05 * ms, ms, 0.95 * ms}, .reproduction = Reproduction::exact};
    }
    Reply operator()(const CaptureRequest& request) {
        const auto report = capture_in_worker(request);
        return report ? Reply(*report) : report.error();
    }
    Reply operator()(Quit) { _exit(0); }
    Reply operator()(const Trial& trial) {
        const int mode = mode_of(trial.launch);
        log << (trial.timing.samples == 0 ? "untimed " : "launch ") << mode << '\n' << std::flush;
        switch (mode) {
            case faults: return Outcome{Status::fault, "an illegal access"};
            case times_out: return Outcome{Status::timeout, "too slow"};
            case mismatches: return Outcome{Status::mismatch, "wrong", {0.5, 0.5, 0.5}};
            case crashes: _exit(9);
            case hangs: hang();
            default: break;
        }
        const double ms = time_of(trial.launch);
        const bool is_far_behind = trial.initial && ms > trial.initial->far_behind_ms;
        return Outcome{.samples_ms = is_far_behind ? std::vector{ms} : std::vector{ms * 1.1, ms, ms * 0.9},
                       .blocks_per_sm = mode == disagrees_on_occupancy ? std::optional(1) : std::nullopt,
                       .is_reference = !std::exchange(has_reference, true),
                       .printed = "hello from the kernel\n",
                       .timer_floor_ms = 0.002,
                       .coverage = {true, mode == has_unstable_output ? std::vector<std::string>{"out"}
                                                                      : std::vector<std::string>()}};
    }
    /// The reference writes the last buffer, and runs on any data.
    Reply operator()(const DataTrial& trial) {
        DataOutcome outcome{.written = {workload.buffers.size() - 1}};
        for (const BufferChange& change : trial.data.buffers) outcome.varied.push_back(change.buffer);
        const bool displaces = std::ranges::contains(trial.data.buffers, Variation::output, &BufferChange::variation);
        if (trial.launch && mode_of(*trial.launch) == (displaces ? skips_output : needs_its_data))
            outcome.mismatch = "'out' differs.";
        return outcome;
    }
    Reply operator()(const BoundsTrial& trial) {
        if (mode_of(trial.plain) != overruns) return BoundsOutcome{};
        const auto captured = workload.capture ? std::optional<std::size_t>(0) : std::nullopt;
        return BoundsOutcome{
            {{.buffer = "out", .elements = 100, .captured = captured, .allocation_bytes = 400, .offset = 404}}};
    }
    Reply operator()(const ReachTrial&) {
        return workload.capture->path.stem() == "overruns" ? Reach::reaches : Reach::stays_inside;
    }
    Reply operator()(const RaceTrial& trial) {
        if (!trial.launch || mode_of(*trial.launch) != races) return RaceOutcome{};
        return RaceOutcome{true, Hazard::between_warps, "a write at k.cu:1 and a read at k.cu:1"};
    }
    Reply operator()(const auto&) {
        log << "compile " << getpid() << '\n' << std::flush;
        hang();
    }

    Workload workload;
};

}  // namespace

/// The arguments are a log of the requests and, optionally, another of the rounds.
int main(int argc, char** argv) {
    Fake fake{std::ofstream(argv[1], std::ios::app), std::ofstream(argc > 2 ? argv[2] : "/dev/null", std::ios::app)};
    std::string received;
    std::array<char, 65536> chunk{};
    for (ssize_t size = 0; (size = read(STDIN_FILENO, chunk.data(), chunk.size())) > 0;) {
        received.append(chunk.data(), size);
        if (const auto payload = take_frame(received).value()) {
            const Request request = decode_request(*payload).value();
            const std::string frame = make_frame(encode(std::visit(fake, request))).value();
            std::fwrite(frame.data(), 1, frame.size(), stdout);
            std::fflush(stdout);
        }
    }
}
