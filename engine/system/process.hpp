#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/base/result.hpp"
#include "engine/system/files.hpp"

namespace spillway {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

[[nodiscard]] inline Clock::time_point deadline_in(Seconds span) {
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(span);
}

/// A program and its arguments. No shell reads them.
struct Command {
    std::vector<std::string> arguments;
    fs::path folder;     // where it runs and keeps its temporary files; empty for ours
    fs::path error_log;  // where its standard error goes; empty to join its output
};

/// What a stop request does to a child.
enum class OnStop {
    kill,
    interrupt,  // sends it SIGUSR1
    leave,
};

enum class Lifetime {
    own,
    of_this_thread,  // a tool cannot watch for our end as a worker does, so the system kills it
};

/// A running child. It is killed, with its process group if it leads one, when this goes.
class Process {
public:
    [[nodiscard]] static Result<Process> start(const Command& command, Lifetime lifetime = Lifetime::own);
    Process(Process&&) noexcept;
    Process& operator=(Process&&) = delete;
    ~Process();

    /// A stop request ends either call at once. One thread may write while another reads.
    [[nodiscard]] Result<> write(std::string_view bytes, const std::stop_token& stop, OnStop on_stop = OnStop::kill);
    /// Appends what the child has written. False at the end of its output.
    [[nodiscard]] Result<bool> read(std::string& output, Clock::time_point deadline, const std::stop_token& stop,
                                    OnStop on_stop = OnStop::kill);

    /// Waits for a child whose output has ended. A signal gives 128 plus its number.
    [[nodiscard]] int exit_status();
    /// Does not wait for it to end.
    void kill() const;

    /// Asks it to end, and kills it if it has not within `grace`.
    void end(Seconds grace);

private:
    Process() = default;

    /// Its exit status, if it ends in time. Its id stays taken until `release`, so that it is safe to signal.
    [[nodiscard]] std::optional<int> wait(Seconds limit) const;
    void release();

    int input_ = -1;  // our ends of its standard input and output
    int output_ = -1;
    int id_ = 0;  // 0 once it has been reaped
};

struct Finished {
    int status = 0;
    std::string output;
};

[[nodiscard]] Result<Finished> run(const Command& command, Seconds limit, const std::stop_token& stop = {});

}  // namespace spillway
