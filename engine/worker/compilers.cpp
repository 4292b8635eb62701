#include "engine/worker/compilers.hpp"

#include <algorithm>
#include <csignal>
#include <ranges>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/limits.hpp"
#include "engine/compile/preamble.hpp"

namespace spillway {
namespace {

/// Each takes some 200 MB of memory and as much in a temporary file.
constexpr int most_precompiling = 4;
constexpr int most_tries = 5;

bool was_killed(const Error& death) {
    return death.message.contains(fmt("(signal {})", SIGKILL)) || death.message.contains(fmt("(signal {})", SIGTERM));
}

}  // namespace

Compilers::~Compilers() {
    for (const Seat& seat : seats_) seat.worker.start_to_kill();
}

Compilers::Seats::iterator Compilers::take(Headers wanted, const std::stop_token& stop) {
    Seats stale;  // killed once the lock has gone
    std::unique_lock lock(mutex_);
    const auto is_free_with = [&](const Headers& headers) {
        return std::ranges::find_if(seats_, [&](const Seat& seat) { return !seat.job && seat.headers == headers; });
    };
    const auto precompiles = [](const Seat& seat) { return !seat.headers.identity.empty(); };
    if (!wanted.identity.empty()) {
        given_back_.wait(lock, stop, [&] {
            return std::ranges::none_of(
                seats_, [&](const Seat& seat) { return precompiles(seat) && seat.job && seat.job->stop_requested(); });
        });
        bool needs_room =
            is_free_with(wanted) == seats_.end() && std::ranges::count_if(seats_, precompiles) >= most_precompiling;
        for (auto next = seats_.end(); next != seats_.begin();) {
            const auto seat = std::prev(next);
            const bool has_others = !seat->job && precompiles(*seat) && seat->headers.identity != wanted.identity;
            if (has_others && (std::exchange(needs_room, false) || seat->worker.owes_reply()))
                stale.splice(stale.end(), seats_, seat);
            else
                next = seat;
        }
        if (needs_room) wanted = {};
    }
    auto seat = is_free_with(wanted);
    if (seat == seats_.end()) seat = is_free_with({});
    if (seat == seats_.end()) seat = seats_.insert(seats_.end(), {Worker(worker_command_)});
    seat->headers = std::move(wanted);
    seat->job = stop;
    return seat;
}

void Compilers::give_back(Seats::iterator seat) {
    Seats surplus;
    const std::scoped_lock lock(mutex_);
    const auto idle =
        std::ranges::count_if(seats_, [](const Seat& other) { return !other.job && other.headers.identity.empty(); });
    const bool is_kept = seat->worker.is_running() && (!seat->headers.identity.empty() || idle <= core_count());
    seat->job.reset();
    Seats& place = is_kept ? seats_ : surplus;
    place.splice(place.begin(), seats_, seat);
    given_back_.notify_all();
}

Result<Reply> Compilers::ask(Seat& seat, const Request& request, const std::stop_token& stop) const {
    const OnStop on_stop = seat.headers.identity.empty() ? OnStop::kill : OnStop::interrupt;
    const bool was_idle = seat.worker.is_running();
    auto reply = seat.worker.exchange(request, limit_, stop, on_stop);
    // That a worker died while it was idle, or was killed from outside, says nothing about this job.
    for (int tries = 1; tries < most_tries && !reply && reply.error().kind == ErrorKind::failed; ++tries) {
        if ((!was_idle || tries > 1) && !was_killed(reply.error())) break;
        reply = seat.worker.exchange(request, limit_, stop, on_stop);
    }
    if (const auto refusal = reply ? std::nullopt : memory_refusal(reply.error().message))
        return std::unexpected(*refusal);
    if (!reply && reply.error().kind == ErrorKind::timed_out)
        reply.error().message =
            fmt("The compiler was stopped at its limit of {} s. Look for runaway templates, macros or unrolling.",
                limit_.count());
    return reply;
}

Result<Reply> Compilers::compile(CompileJob job, Product product, const std::stop_token& stop) {
    std::string identity = precompiled_identity(job);
    const auto seat = take(identity.empty() ? Headers{} : Headers{std::move(identity), product}, stop);
    job.precompiles = !seat->headers.identity.empty();
    auto reply = ask(*seat, product == Product::cubin ? Request(job) : Request(DescribeInterface{job}), stop);

    // A compile is stopped by the next key press. Its successor can start up during the pause that follows.
    if (stop.stop_requested() && !seat->worker.is_running() && job.options.compiler == Compiler::nvrtc) {
        std::unique_lock lock(mutex_);
        const bool has_spare =
            std::ranges::any_of(seats_, [](const Seat& other) { return !other.job && other.headers == Headers{}; });
        seat->headers = {};
        lock.unlock();
        if (!has_spare) seat->worker.send_ahead(WarmUp{job.toolchain, job.options.arch});
    }
    give_back(seat);
    return reply;
}

Result<Reply> Compilers::probe(const Toolchain& toolchain, const std::stop_token& stop) {
    const auto seat = take({}, stop);
    auto reply = ask(*seat, toolchain, stop);
    give_back(seat);
    return reply;
}

}  // namespace spillway
