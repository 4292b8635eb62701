#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "engine/worker/worker.hpp"

namespace spillway {

/// The worker processes of a `CompilePool`, which stay warm between jobs. Stopping a job kills its worker, unless
/// that holds precompiled headers: then it is interrupted, and takes the next job with the same ones.
class Compilers {
public:
    Compilers(std::vector<std::string> worker_command, Seconds limit)
        : worker_command_(std::move(worker_command)), limit_(limit) {}
    ~Compilers();

    [[nodiscard]] Result<Reply> compile(CompileJob job, Product product, const std::stop_token& stop);
    [[nodiscard]] Result<Reply> probe(const Toolchain& toolchain, const std::stop_token& stop);
    void warm_up(const WarmUp& request);

private:
    /// Which precompiled headers a worker holds; no `identity` if it holds none.
    struct Headers {
        std::string identity;
        Product product = Product::cubin;
        bool operator==(const Headers&) const = default;
    };
    struct WorkerSlot {
        Worker worker;
        Headers headers;
        std::optional<std::stop_token> job;  // while it is taken
    };
    using WorkerSlots = std::list<WorkerSlot>;

    /// The slot's headers are the wanted ones, or none if too many workers are precompiling already.
    [[nodiscard]] WorkerSlots::iterator take(Headers wanted, const std::stop_token& stop);
    void give_back(WorkerSlots::iterator slot);
    [[nodiscard]] Result<Reply> ask(WorkerSlot& slot, const Request& request, Seconds limit,
                                    const std::stop_token& stop) const;

    std::vector<std::string> worker_command_;
    Seconds limit_;
    std::mutex mutex_;
    std::condition_variable_any given_back_;
    WorkerSlots slots_;  // the one that was given back last comes first
};

}  // namespace spillway
