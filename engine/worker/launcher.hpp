#pragma once

#include "engine/worker/worker.hpp"

namespace spillway {

/// Launches through one worker. After a fault or a time-out it replaces the worker, and before the next launch
/// makes the buffers and the reference again. One thread at a time may use it.
class Launcher {
public:
    explicit Launcher(std::vector<std::string> worker_command = local_worker_command())
        : worker_(std::make_unique<Worker>(std::move(worker_command))) {}
    explicit Launcher(std::unique_ptr<Channel> worker) : worker_(std::move(worker)) {}

    [[nodiscard]] bool is_remote() const { return worker_->is_remote(); }

    /// Why nothing more can be launched, once the connection to a remote GPU has gone.
    [[nodiscard]] std::optional<Error> loss() const { return worker_->loss(); }

    [[nodiscard]] Result<std::vector<Gpu>> gpus(const std::stop_token& stop = {});
    /// Gives the GPU's free memory.
    [[nodiscard]] Result<std::uint64_t> open(int device, const std::stop_token& stop = {});

    /// Starts a series of launches. If there is a reference, its output is the reference.
    void prepare(Preparation preparation, std::optional<Trial> reference = {});
    [[nodiscard]] Outcome launch(const Trial& trial, const std::stop_token& stop = {});
    [[nodiscard]] Outcome launch(const OriginalTrial& trial, const std::stop_token& stop = {});
    [[nodiscard]] Result<RoundTimes> time(const Round& round, const std::stop_token& stop = {});
    [[nodiscard]] Result<std::string> read(std::size_t buffer, const std::stop_token& stop = {});
    [[nodiscard]] Result<Counted> count(const CountingTrial& trial, const std::stop_token& stop = {});
    [[nodiscard]] Result<> watch(const WatchedTrial& trial, const std::stop_token& stop = {});
    [[nodiscard]] Result<> watch(const FirstBlocksTrial& trial, const std::stop_token& stop = {});
    [[nodiscard]] Result<DataOutcome> check(const DataTrial& trial, const std::stop_token& stop = {});
    [[nodiscard]] Result<BoundsOutcome> check(const BoundsTrial& trial, const std::stop_token& stop = {});
    [[nodiscard]] Result<Reach> check(const ReachTrial& trial, const std::stop_token& stop = {});
    /// It brings its own preparation, and leaves ours alone.
    [[nodiscard]] Result<RaceOutcome> check(RaceTrial trial, const std::stop_token& stop = {});
    /// A worker can sample only once, so it is replaced before each later time.
    [[nodiscard]] Result<Sampled> sample(SamplingTrial trial, const std::stop_token& stop = {});
    /// Runs a program on the GPU's machine, for as long as it takes.
    [[nodiscard]] Result<CaptureReport> capture(const CaptureRequest& request, const std::stop_token& stop = {});

    /// Lets the worker end in good order, which a profiler around it needs.
    void quit(const std::stop_token& stop = {});

private:
    /// Gives the outcome of the reference, if it had to be launched again.
    [[nodiscard]] Result<Outcome> make_ready(const Timing& timing, const std::stop_token& stop);
    [[nodiscard]] Result<> send_preparation(const Timing& timing, const std::stop_token& stop);
    template <class Answer>
    [[nodiscard]] Result<Answer> ask_when_ready(const Request& request, const Timing& timing,
                                                const std::stop_token& stop);
    [[nodiscard]] Result<Outcome> prepare_and_launch(const Trial& trial, const std::stop_token& stop);
    [[nodiscard]] Result<Outcome> send(const Trial& trial, const std::stop_token& stop);

    std::unique_ptr<Channel> worker_;
    Request preparation_;
    std::optional<Trial> reference_;
    std::vector<std::string> remarks_;  // on the reference, until a launch has passed them on
    bool is_prepared_ = false;
    bool has_sampled_ = false;
    std::optional<Error> replay_failure_;  // not worth loading the capture again for
};

}  // namespace spillway
