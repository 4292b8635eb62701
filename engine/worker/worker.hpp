#pragma once

#include <memory>

#include "engine/worker/channel.hpp"

namespace spillway {

/// The spillway-worker beside this program.
[[nodiscard]] std::vector<std::string> local_worker_command();

/// A worker process on this machine.
class Worker final : public Channel {
public:
    explicit Worker(std::vector<std::string> command) : command_(std::move(command)) {}

    [[nodiscard]] Result<Reply> ask(const Request& request, Seconds limit, const std::stop_token& stop) override {
        return exchange(request, limit, stop);
    }

    /// A worker that is interrupted lives on, and owes a reply.
    [[nodiscard]] Result<Reply> exchange(const Request& request, Seconds limit, const std::stop_token& stop,
                                         OnStop on_stop = OnStop::kill);

    /// The same, with both still encoded.
    [[nodiscard]] Result<std::string> exchange_bytes(std::string_view request, Seconds limit,
                                                     const std::stop_token& stop, OnStop on_stop = OnStop::kill);
    /// Starts it on a request whose reply nobody wants.
    void send_ahead(const Request& request);

    /// The next call waits for that reply, and drops it.
    [[nodiscard]] bool owes_reply() const { return running_ && running_->owes_reply; }
    [[nodiscard]] bool is_running() const override { return running_ != nullptr; }
    /// Whether its last death came from outside, by SIGKILL or SIGTERM.
    [[nodiscard]] bool was_killed() const { return was_killed_; }
    void kill() override { running_.reset(); }
    /// Does not wait, so that many can end at once.
    void start_to_kill() const;

private:
    struct Running {
        TempFolder scratch;  // outlives the process, so that what a killed one leaves behind is removed
        Process process;
        std::string received;
        bool owes_reply = false;
    };

    [[nodiscard]] Result<> send(const std::string& frame, const std::stop_token& stop);
    [[nodiscard]] Result<std::string> receive(Seconds limit, const std::stop_token& stop, OnStop on_stop);
    [[nodiscard]] std::unexpected<Error> died();

    std::vector<std::string> command_;
    std::unique_ptr<Running> running_;
    bool was_killed_ = false;
};

}  // namespace spillway
