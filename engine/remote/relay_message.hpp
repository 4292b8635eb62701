#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "engine/system/process.hpp"

namespace spillway {

/// What Spillway and the relay on a server send each other, one to a frame.
struct RelayMessage {
    enum class Kind : char {
        beat = 'b',     // either way: the sender is still there
        request = 'q',  // for the launch worker
        kill = 'k',     // that worker
        goodbye = 'g',
        reply = 'r',
        death = 'd',  // a reply in place of a worker that has gone
    };

    Kind kind = Kind::beat;
    std::uint32_t number = 0;  // of a request, and of its answer
    std::string body;
};

/// Takes the first message off `received`; none if it has not all arrived.
[[nodiscard]] Result<std::optional<RelayMessage>> take_message(std::string& received);

/// Sends messages from a thread of its own, so that a slow line holds nobody up. It starts with a beat, and sends
/// another whenever it has been quiet for a tenth of `silence`.
class Outbox {
public:
    /// Answers false once the line has gone.
    using Write = std::function<bool(std::string_view, const std::stop_token&)>;

    Outbox(Write write, Seconds silence);

    [[nodiscard]] Result<> post(const RelayMessage& message);

private:
    std::mutex mutex_;
    std::condition_variable_any posted_;
    std::deque<std::string> frames_;
    std::jthread sender_;
};

}  // namespace spillway
