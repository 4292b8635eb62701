#include "engine/remote/relay.hpp"

#include <array>
#include <cerrno>
#include <csignal>

#include <poll.h>
#include <unistd.h>

#include "engine/remote/relay_message.hpp"
#include "engine/worker/server.hpp"
#include "engine/worker/worker.hpp"

namespace spillway {
namespace {

/// False if nothing more will come.
bool receive(std::string& received, Seconds silence) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    const int ready = poll(&input, 1, static_cast<int>(silence.count() * 1000));
    if (ready <= 0) return ready < 0 && errno == EINTR;
    std::array<char, 1U << 16U> chunk;
    const ssize_t size = read(STDIN_FILENO, chunk.data(), chunk.size());
    if (size > 0) received.append(chunk.data(), size);
    return size > 0 || (size < 0 && errno == EINTR);
}

void pass_on(const RelayMessage& request, Worker& worker, Outbox& outbox, const std::stop_token& stop) {
    constexpr std::chrono::years no_limit(1);  // the other end keeps the time
    const auto answered = worker.exchange_bytes(request.body, no_limit, stop).and_then([&](std::string reply) {
        return outbox.post({RelayMessage::Kind::reply, request.number, std::move(reply)});
    });
    if (answered) return;
    worker.kill();
    std::ignore = outbox.post({RelayMessage::Kind::death, request.number, encode(Reply(answered.error()))});
}

}  // namespace

void relay(Seconds silence, std::vector<std::string> worker_command) {
    std::signal(SIGPIPE, SIG_IGN);
    Outbox outbox([](std::string_view bytes, const std::stop_token&) { return write_all(STDOUT_FILENO, bytes); },
                  silence);
    Worker worker(std::move(worker_command));
    std::jthread errand;
    const auto kill_worker = [&] {
        errand = {};
        worker.kill();
    };
    std::string received;
    while (auto next = take_message(received)) {
        if (!*next && receive(received, silence)) continue;
        if (!*next || (*next)->kind == RelayMessage::Kind::goodbye) break;
        if ((*next)->kind == RelayMessage::Kind::kill) kill_worker();
        if ((*next)->kind != RelayMessage::Kind::request) continue;
        if (errand.joinable()) errand.join();
        errand = std::jthread(
            [&, request = std::move(**next)](const std::stop_token& stop) { pass_on(request, worker, outbox, stop); });
    }
    kill_worker();
    _exit(0);  // the outbox may be stuck on a line that has gone
}

}  // namespace spillway
