#include "engine/remote/host.hpp"

#include "engine/base/text.hpp"

namespace spillway {

class RemoteHost::Turn : public Channel {
public:
    explicit Turn(std::shared_ptr<RemoteHost> host) : host_(std::move(host)) {}

    ~Turn() override {
        if (connection_ == nullptr) return;
        connection_->kill_worker();
        host_->give_back();
    }

    Result<Reply> ask(const Request& request, Seconds limit, const std::stop_token& stop) override {
        if (stop.stop_requested()) return cancelled();
        if (const auto error = loss()) return std::unexpected(*error);
        if (connection_ == nullptr) {
            const auto borrowed = host_->borrow(stop);
            if (!borrowed && !stop.stop_requested()) refusal_ = borrowed.error();
            SPILLWAY_TRY(borrowed);
            connection_ = *borrowed;
        }
        const auto answer = connection_->ask(encode(request), limit, stop);
        auto reply = answer.and_then([](const RelayMessage& message) { return decode_reply(message.body); });
        is_running_ = reply && answer->kind == RelayMessage::Kind::reply;
        if (!reply) kill();
        return reply;
    }

    [[nodiscard]] bool is_running() const override { return is_running_; }
    [[nodiscard]] bool is_remote() const override { return true; }

    void kill() override {
        is_running_ = false;
        if (connection_ != nullptr) connection_->kill_worker();
    }

    [[nodiscard]] std::optional<Error> loss() const override {
        return connection_ != nullptr ? connection_->loss() : refusal_;
    }

private:
    std::shared_ptr<RemoteHost> host_;
    Connection* connection_ = nullptr;
    std::optional<Error> refusal_;
    bool is_running_ = false;
};

RemoteHost::RemoteHost(Remote remote, ConnectionObserver observer, RemoteOptions options)
    : remote_(std::move(remote)),
      observer_(std::move(observer)),
      options_(std::move(options)),
      closer_([this](const std::stop_token& stop) { close_when_idle(stop); }) {}

Launcher RemoteHost::launcher() {
    return Launcher(std::make_unique<Turn>(shared_from_this()));
}

Result<std::vector<Gpu>> RemoteHost::gpus(const std::stop_token& stop) {
    Launcher asker = launcher();
    auto found = asker.gpus(stop);
    if (found || asker.loss() || stop.stop_requested()) return found;
    return fail(ErrorKind::missing, fmt("On {}: {}", remote_.name, found.error().message));
}

Result<Connection*> RemoteHost::borrow(const std::stop_token& stop) {
    {
        std::unique_lock lock(mutex_);
        if (!changed_.wait(lock, stop, [this] { return !is_borrowed_; })) return cancelled();
        is_borrowed_ = true;
        ++turns_;
    }
    if (connection_ && !connection_->loss()) return connection_.get();
    connection_.reset();
    auto opened = Connection::open(remote_, options_, observer_, stop);
    if (!opened) {
        give_back();
        return std::unexpected(opened.error());
    }
    connection_ = std::move(*opened);
    return connection_.get();
}

void RemoteHost::give_back() {
    if (connection_ && connection_->loss()) {
        connection_.reset();
        observer_(ConnectionStage::closed);
    }
    const std::scoped_lock lock(mutex_);
    is_borrowed_ = false;
    changed_.notify_all();
}

void RemoteHost::close_when_idle(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !is_borrowed_ && connection_; }) && !stop.stop_requested()) {
        if (changed_.wait_for(lock, stop, options_.idle, [this, turns = turns_] { return turns_ != turns; })) continue;
        connection_.reset();
        if (!stop.stop_requested()) observer_(ConnectionStage::closed);
    }
}

}  // namespace spillway
