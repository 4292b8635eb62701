#pragma once

#include <memory>

#include "engine/base/process.hpp"
#include "engine/worker/protocol.hpp"

namespace spillway {

/// The spillway-worker beside this program.
[[nodiscard]] std::vector<std::string> local_worker_command();

template <class Answer>
[[nodiscard]] Result<Answer> answer_in(Result<Reply> reply) {
    SPILLWAY_TRY(reply);
    if (auto* answer = std::get_if<Answer>(&*reply)) return std::move(*answer);
    if (auto* error = std::get_if<Error>(&*reply)) return std::unexpected(*error);
    return fail(ErrorKind::failed, "The worker answered another question than it was asked.");
}

/// A worker process, started on first use. It is killed when a call is stopped, runs out of time or goes wrong on
/// the wire, and the next call starts another. One thread at a time may use it.
class Worker {
public:
    explicit Worker(std::vector<std::string> command) : command_(std::move(command)) {}

    template <class Answer>
    [[nodiscard]] Result<Answer> call(const Request& request, Seconds limit, const std::stop_token& stop) {
        return answer_in<Answer>(exchange(request, limit, stop));
    }

    /// A worker that is interrupted lives on, and owes a reply.
    [[nodiscard]] Result<Reply> exchange(const Request& request, Seconds limit, const std::stop_token& stop,
                                         OnStop on_stop = OnStop::kill);
    /// Starts it on a request whose reply nobody wants.
    void send_ahead(const Request& request);

    /// The next call waits for that reply, and drops it.
    [[nodiscard]] bool owes_reply() const { return running_ && running_->owes_reply; }
    [[nodiscard]] bool is_running() const { return running_ != nullptr; }
    void kill() { running_.reset(); }
    /// Does not wait, so that many can end at once.
    void start_to_kill() const;
    /// Asks it to end and waits, so that a program around it can finish its own work.
    void quit(Seconds limit, const std::stop_token& stop);

private:
    struct Running {
        TempFolder scratch;  // outlives the process, so that what a killed one leaves behind is removed
        Process process;
        std::string received;
        bool owes_reply = false;
    };

    [[nodiscard]] Result<> send(const std::string& frame, const std::stop_token& stop);
    [[nodiscard]] Result<Reply> receive(Seconds limit, const std::stop_token& stop, OnStop on_stop);
    [[nodiscard]] std::unexpected<Error> died();

    std::vector<std::string> command_;
    std::unique_ptr<Running> running_;
};

}  // namespace spillway
