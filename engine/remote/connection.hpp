#pragma once

#include <functional>
#include <memory>

#include "engine/remote/relay_message.hpp"
#include "engine/remote/remote.hpp"
#include "engine/worker/worker.hpp"

namespace spillway {

struct RemoteOptions {
    fs::path worker = local_worker_command().front();  // the one to copy
    std::vector<std::string> launch_command;           // on the server; empty for that worker
    Seconds silence{30};                               // after which either end takes the line for dead
    Seconds idle{120};                                 // after which an unused line closes, and a Slurm job with it
};

enum class ConnectionStage { connecting, queued, copying, connected, closed };

/// Called from any thread.
using ConnectionObserver = std::function<void(ConnectionStage)>;

/// "Waiting in Slurm's queue for NAME".
[[nodiscard]] std::string describe(ConnectionStage stage, const Remote& remote);

/// One run of a remote's command, with the relay at its other end.
class Connection {
public:
    [[nodiscard]] static Result<std::unique_ptr<Connection>> open(const Remote& remote, const RemoteOptions& options,
                                                                  const ConnectionObserver& observer,
                                                                  const std::stop_token& stop);
    ~Connection();

    /// Gives the message that answers it. One thread at a time may call this.
    [[nodiscard]] Result<RelayMessage> ask(std::string request, Seconds limit, const std::stop_token& stop);
    void kill_worker();

    [[nodiscard]] std::optional<Error> loss() const;

private:
    Connection(Remote remote, TempFolder scratch, Process process);

    [[nodiscard]] Result<> start_relay(const RemoteOptions& options, const ConnectionObserver& observer,
                                       const std::stop_token& stop);
    /// Waits for the command to write something. Says why not, if it never will.
    [[nodiscard]] Result<> hear(Seconds silence, const std::function<bool()>& gives_up);
    void listen(Seconds silence, const std::stop_token& stop);
    [[nodiscard]] std::string last_words() const;

    Remote remote_;
    TempFolder scratch_;
    Process process_;
    std::string received_;
    std::optional<Outbox> outbox_;

    mutable std::mutex mutex_;
    std::condition_variable_any arrived_;
    std::uint32_t number_ = 0;
    std::optional<RelayMessage> answer_;
    std::optional<Error> loss_;
    std::jthread listener_;
};

}  // namespace spillway
