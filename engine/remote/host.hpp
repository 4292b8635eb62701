#pragma once

#include "engine/remote/connection.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

/// A remote in use. Its launchers take turns on one connection, which is opened when the first needs it and closed when
/// none has for a while. Make it with `std::make_shared`; its last owner may have to wait for the connection to close.
class RemoteHost : public std::enable_shared_from_this<RemoteHost> {
public:
    RemoteHost(Remote remote, ConnectionObserver observer, RemoteOptions options = {});

    [[nodiscard]] const Remote& remote() const { return remote_; }

    /// One whose connection is lost stays so: a new connection might lead to another GPU.
    [[nodiscard]] Launcher launcher();
    /// An error names the remote.
    [[nodiscard]] Result<std::vector<Gpu>> gpus(const std::stop_token& stop);

private:
    class Turn;

    [[nodiscard]] Result<Connection*> borrow(const std::stop_token& stop);
    void give_back();
    void close_when_idle(const std::stop_token& stop);

    Remote remote_;
    ConnectionObserver observer_;
    RemoteOptions options_;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::unique_ptr<Connection> connection_;  // the borrower's, while there is one
    bool is_borrowed_ = false;
    std::uint64_t turns_ = 0;
    std::jthread closer_;
};

}  // namespace spillway
