#include "engine/worker/worker.hpp"

#include <csignal>

#include "engine/base/log.hpp"
#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/worker/frame.hpp"

namespace spillway {
namespace {

std::string name_of(const Request& request) {
    return readable_signature(std::visit([](const auto& kind) { return fmt("_Z{}", typeid(kind).name()); }, request));
}

}  // namespace

std::vector<std::string> local_worker_command() {
    return {program_folder() / "spillway-worker"};
}

Result<Reply> Worker::exchange(const Request& request, Seconds limit, const std::stop_token& stop, OnStop on_stop) {
    const auto start = Clock::now();
    SPILLWAY_LET(payload, exchange_bytes(encode(request), limit, stop, on_stop));
    SPILLWAY_LOG(worker, "{} took {:.4f} s", name_of(request), Seconds(Clock::now() - start).count());
    auto reply = decode_reply(payload);
    if (!reply) kill();
    return reply;
}

Result<std::string> Worker::exchange_bytes(std::string_view request, Seconds limit, const std::stop_token& stop,
                                           OnStop on_stop) {
    if (stop.stop_requested()) return cancelled();
    was_killed_ = false;
    SPILLWAY_LET(frame, make_frame(request));
    const auto converse = [&]() -> Result<std::string> {
        if (owes_reply()) SPILLWAY_TRY(receive(limit, stop, on_stop));
        SPILLWAY_TRY(send(frame, on_stop == OnStop::kill ? stop : std::stop_token()));
        return receive(limit, stop, on_stop);
    };
    auto reply = converse();
    if (on_stop == OnStop::interrupt && (reply || reply.error().kind == ErrorKind::cancelled)) return reply;
    if (!reply || stop.stop_requested()) kill();  // a stop that came with the reply may have killed it already
    return reply;
}

void Worker::send_ahead(const Request& request) {
    const auto frame = make_frame(encode(request));
    if (frame && !owes_reply() && !send(*frame, {})) kill();
}

void Worker::start_to_kill() const {
    if (running_) running_->process.kill();
}

Result<> Worker::send(const std::string& frame, const std::stop_token& stop) {
    if (!running_) {
        SPILLWAY_LET(scratch, TempFolder::create());
        auto process = Process::start({command_, scratch.path(), scratch.path() / "errors"});
        if (!process)
            return fail(ErrorKind::missing,
                        process.error().message + " It belongs beside spillway; build or unpack both again.");
        running_ = std::make_unique<Running>(std::move(scratch), std::move(*process));
    }
    if (const auto sent = running_->process.write(frame, stop); !sent)
        return sent.error().kind == ErrorKind::cancelled ? std::unexpected(sent.error()) : died();
    running_->owes_reply = true;
    return {};
}

Result<std::string> Worker::receive(Seconds limit, const std::stop_token& stop, OnStop on_stop) {
    const auto deadline = deadline_in(limit);
    while (true) {
        SPILLWAY_LET(payload, take_frame(running_->received));
        if (payload) {
            running_->owes_reply = false;
            running_->received.shrink_to_fit();
            return std::move(*payload);
        }
        SPILLWAY_LET(more, running_->process.read(running_->received, deadline, stop, on_stop));
        if (!more) return died();
    }
}

std::unexpected<Error> Worker::died() {
    constexpr std::size_t shown = 500;
    const int status = running_->process.exit_status();
    was_killed_ = status == 128 + SIGKILL || status == 128 + SIGTERM;
    const std::string log = read_file(running_->scratch.path() / "errors").value_or("");
    const auto last_words = trim(std::string_view(log).substr(log.size() - std::min(log.size(), shown)));
    return fail(ErrorKind::failed, fmt("The worker ended unexpectedly ({}){}{}",
                                       status > 128 ? fmt("signal {}", status - 128) : fmt("status {}", status),
                                       last_words.empty() ? "." : ": ", last_words));
}

}  // namespace spillway
