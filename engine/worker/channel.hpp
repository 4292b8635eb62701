#pragma once

#include "engine/system/process.hpp"
#include "engine/worker/protocol.hpp"

namespace spillway {

template <class Answer>
[[nodiscard]] Result<Answer> answer_in(Result<Reply> reply) {
    SPILLWAY_TRY(reply);
    if (auto* answer = std::get_if<Answer>(&*reply)) return std::move(*answer);
    if (auto* error = std::get_if<Error>(&*reply)) return std::unexpected(*error);
    return fail(ErrorKind::failed, "The worker sent an unexpected reply.");
}

/// The way to one worker process, here or on a server, which is started on first use. It is killed when a call is
/// stopped, runs out of time or goes wrong on the wire, and the next call starts another. One thread at a time may
/// use it.
class Channel {
public:
    virtual ~Channel() = default;

    template <class Answer>
    [[nodiscard]] Result<Answer> call(const Request& request, Seconds limit, const std::stop_token& stop) {
        return answer_in<Answer>(ask(request, limit, stop));
    }

    [[nodiscard]] virtual Result<Reply> ask(const Request& request, Seconds limit, const std::stop_token& stop) = 0;
    [[nodiscard]] virtual bool is_running() const = 0;
    virtual void kill() = 0;
    [[nodiscard]] virtual bool is_remote() const { return false; }

    /// Why no worker can be reached any more. Every later call fails with it.
    [[nodiscard]] virtual std::optional<Error> loss() const { return std::nullopt; }
};

}  // namespace spillway
