#include "engine/worker/compilers.hpp"

#include <algorithm>
#include <ranges>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/limits.hpp"
#include "engine/compile/preamble.hpp"
#include "engine/compile/python_packages.hpp"

namespace spillway {
namespace {

/// Each takes some 200 MB of memory and as much in a temporary file.
constexpr int most_precompiling = 4;
constexpr int most_tries = 5;
/// PyTorch's headers alone can take nvcc as long as the usual limit.
constexpr int torch_time_factor = 5;

Request request_for(const CompileJob& job, Product product) {
    if (product == Product::debug_ptx) return DescribeInterface{job};
    return product == Product::program ? Request(BuildProgram{job}) : Request(job);
}

}  // namespace

Compilers::~Compilers() {
    for (const WorkerSlot& slot : slots_) slot.worker.start_to_kill();
}

Compilers::WorkerSlots::iterator Compilers::take(Headers wanted, const std::stop_token& stop) {
    WorkerSlots stale;  // killed once the lock has gone
    std::unique_lock lock(mutex_);
    const auto is_free_with = [&](const Headers& headers) {
        return std::ranges::find_if(slots_,
                                    [&](const WorkerSlot& slot) { return !slot.job && slot.headers == headers; });
    };
    const auto precompiles = [](const WorkerSlot& slot) { return !slot.headers.identity.empty(); };
    if (!wanted.identity.empty()) {
        given_back_.wait(lock, stop, [&] {
            return std::ranges::none_of(slots_, [&](const WorkerSlot& slot) {
                return precompiles(slot) && slot.job && slot.job->stop_requested();
            });
        });
        bool needs_room =
            is_free_with(wanted) == slots_.end() && std::ranges::count_if(slots_, precompiles) >= most_precompiling;
        for (auto next = slots_.end(); next != slots_.begin();) {
            const auto slot = std::prev(next);
            const bool has_others = !slot->job && precompiles(*slot) && slot->headers.identity != wanted.identity;
            if (has_others && (std::exchange(needs_room, false) || slot->worker.owes_reply()))
                stale.splice(stale.end(), slots_, slot);
            else
                next = slot;
        }
        if (needs_room) wanted = {};
    }
    auto slot = is_free_with(wanted);
    if (slot == slots_.end()) slot = is_free_with({});
    if (slot == slots_.end()) slot = slots_.insert(slots_.end(), {Worker(worker_command_)});
    slot->headers = std::move(wanted);
    slot->job = stop;
    return slot;
}

void Compilers::give_back(WorkerSlots::iterator slot) {
    WorkerSlots surplus;
    const std::scoped_lock lock(mutex_);
    const auto idle = std::ranges::count_if(
        slots_, [](const WorkerSlot& other) { return !other.job && other.headers.identity.empty(); });
    const bool is_kept = slot->worker.is_running() && (!slot->headers.identity.empty() || idle <= core_count());
    slot->job.reset();
    WorkerSlots& place = is_kept ? slots_ : surplus;
    place.splice(place.begin(), slots_, slot);
    given_back_.notify_all();
}

Result<Reply> Compilers::ask(WorkerSlot& slot, const Request& request, Seconds limit,
                             const std::stop_token& stop) const {
    const OnStop on_stop = slot.headers.identity.empty() ? OnStop::kill : OnStop::interrupt;
    const bool was_idle = slot.worker.is_running();
    auto reply = slot.worker.exchange(request, limit, stop, on_stop);
    // That a worker died while it was idle, or was killed from outside, says nothing about this job.
    for (int tries = 1; tries < most_tries && !reply && reply.error().kind == ErrorKind::failed; ++tries) {
        if ((!was_idle || tries > 1) && !slot.worker.was_killed()) break;
        reply = slot.worker.exchange(request, limit, stop, on_stop);
    }
    if (const auto refusal = reply ? std::nullopt : memory_refusal(reply.error().message))
        return std::unexpected(*refusal);
    if (!reply && reply.error().kind == ErrorKind::timed_out)
        reply.error().message =
            fmt("The compiler was stopped at its limit of {} s. Look for runaway templates, macros or unrolling.",
                limit.count());
    return reply;
}

Result<Reply> Compilers::compile(CompileJob job, Product product, const std::stop_token& stop) {
    std::string identity = precompiled_identity(job);
    const auto slot = take(identity.empty() ? Headers{} : Headers{std::move(identity), product}, stop);
    job.precompiles = !slot->headers.identity.empty();
    auto reply = ask(*slot, request_for(job, product),
                     torch_headers_in(job.options) ? torch_time_factor * limit_ : limit_, stop);

    // A compile is stopped by the next key press. Its successor can start up during the pause that follows.
    if (stop.stop_requested() && !slot->worker.is_running() && job.options.compiler == Compiler::nvrtc) {
        std::unique_lock lock(mutex_);
        const bool has_spare = std::ranges::any_of(
            slots_, [](const WorkerSlot& other) { return !other.job && other.headers == Headers{}; });
        slot->headers = {};
        lock.unlock();
        if (!has_spare) slot->worker.send_ahead(WarmUp{job.toolchain, job.options.arch});
    }
    give_back(slot);
    return reply;
}

Result<Reply> Compilers::probe(const Toolchain& toolchain, const std::stop_token& stop) {
    const auto slot = take({}, stop);
    auto reply = ask(*slot, toolchain, limit_, stop);
    give_back(slot);
    return reply;
}

void Compilers::warm_up(const WarmUp& request) {
    constexpr int most = 16;
    std::vector<WorkerSlots::iterator> taken(std::min(core_count(), most));
    for (auto& slot : taken) (slot = take({}, {}))->worker.send_ahead(request);
    for (const auto& slot : taken) give_back(slot);
}

}  // namespace spillway
