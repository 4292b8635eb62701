#include "engine/base/process.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <map>
#include <mutex>

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <reproc++/reproc.hpp>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

constexpr std::size_t max_output_bytes = 1U << 30U;

/// Our number, while this thread starts a child that it will wait for; otherwise 0.
thread_local pid_t waiting_parent = 0;

/// Runs in a new child. A tool cannot watch for our end as a worker does, so the system kills it with its thread.
void end_with_waiting_parent() {
    if (waiting_parent == 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != waiting_parent) _exit(1);
}

Result<Process> start_awaited(const Command& command) {
    waiting_parent = getpid();
    auto process = Process::start(command);
    waiting_parent = 0;
    return process;
}

/// The child's exit status, if it ends in time. reproc learns of an end from a pipe that the child's own children
/// inherit, and would wait for a daemon among them for ever.
std::optional<int> reap(reproc::process& child, Seconds limit = std::chrono::years(1)) {
    for (const auto deadline = deadline_in(limit); Clock::now() < deadline;) {
        if (const auto [status, error] = child.wait(reproc::milliseconds(10)); !error) return status;
        if (int status = 0; waitpid(child.pid().first, &status, WNOHANG) != 0)
            return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return std::nullopt;
}

void prepare_to_have_children() {
    pthread_atfork(nullptr, nullptr, end_with_waiting_parent);
    std::signal(SIGPIPE, SIG_IGN);  // writing to a dead child is an error to report
    // reproc closes every possible descriptor in a child, and containers allow a billion.
    rlimit files{};
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = std::min<rlim_t>(files.rlim_cur, 4096);
    setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

Process::Process() : child_(std::make_unique<reproc::process>()) {}

Process::Process(Process&& other) noexcept
    : child_(std::move(other.child_)), input_(std::exchange(other.input_, -1)), id_(std::exchange(other.id_, 0)) {}

Process::~Process() {
    if (input_ >= 0) close(input_);
    if (id_ == 0) return;
    kill();
    reap(*child_);
}

Result<Process> Process::start(const Command& command) {
    static std::once_flag once;
    std::call_once(once, prepare_to_have_children);

    reproc::options options;
    options.stop.first = {reproc::stop::wait, reproc::milliseconds(0)};  // by then it is reaped
    std::map<std::string, std::string> variables;
    if (!command.folder.empty()) {
        options.working_directory = command.folder.c_str();
        variables["TMPDIR"] = command.folder;
    }
    for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace(before(*entry, "="), after(*entry, "="));
    options.env.behavior = reproc::env::empty;
    options.env.extra = variables;
    if (command.error_log.empty())
        options.redirect.err.type = reproc::redirect::stdout_;
    else
        options.redirect.err.path = command.error_log.c_str();

    const auto cannot_start = [&](const std::error_code& error) {
        return fail(ErrorKind::missing, fmt("Cannot start {}: {}.", command.arguments.front(), error.message()));
    };
    std::array<int, 2> input{};
    if (pipe2(input.data(), O_CLOEXEC) != 0) return cannot_start({errno, std::generic_category()});
    Process process;
    process.input_ = input[1];
    fcntl(input[1], F_SETFL, O_NONBLOCK);
    options.redirect.in.handle = input[0];
    const auto error = process.child_->start(command.arguments, options);
    close(input[0]);
    if (error) return cannot_start(error);
    process.id_ = process.child_->pid().first;
    return process;
}

void Process::kill() const {
    if (id_ == 0) return;
    ::kill(-id_, SIGKILL);
    ::kill(id_, SIGKILL);
}

void Process::end(Seconds grace) {
    if (id_ == 0) return;
    close(std::exchange(input_, -1));
    std::ignore = child_->terminate();
    if (!reap(*child_, grace)) {
        kill();
        reap(*child_);
    }
    id_ = 0;
}

Result<> Process::write(std::string_view bytes, const std::stop_token& stop, OnStop on_stop) {
    const std::stop_callback callback(stop, [&] {
        if (on_stop == OnStop::kill) kill();
    });
    while (!bytes.empty()) {
        const ssize_t written = ::write(input_, bytes.data(), bytes.size());
        const std::error_code error(written < 0 ? errno : 0, std::generic_category());
        if (stop.stop_requested()) return cancelled();
        if (error && error != std::errc::interrupted && error != std::errc::operation_would_block)
            return fail(ErrorKind::failed, error.message());
        bytes.remove_prefix(std::max<ssize_t>(written, 0));
        if (pollfd room{.fd = input_, .events = POLLOUT}; !bytes.empty()) poll(&room, 1, 20);
    }
    return {};
}

Result<bool> Process::read(std::string& output, Clock::time_point deadline, const std::stop_token& stop,
                           OnStop on_stop) {
    const std::stop_callback callback(stop, [&] {
        if (on_stop == OnStop::kill) kill();
        if (on_stop == OnStop::interrupt && id_ != 0) ::kill(id_, SIGUSR1);
    });
    while (true) {
        if (stop.stop_requested()) return cancelled();
        if (Clock::now() >= deadline) return fail(ErrorKind::timed_out, "It ran out of time.");
        // A killed child that is stuck in the GPU driver can keep its pipe open, so look at `stop` often.
        const auto [events, poll_error] = child_->poll(reproc::event::out, reproc::milliseconds(20));
        if (poll_error == std::errc::broken_pipe) return false;
        if ((events & reproc::event::out) == 0) continue;

        std::array<std::uint8_t, 1U << 16U> chunk;
        const auto [size, error] = child_->read(reproc::stream::out, chunk.data(), chunk.size());
        if (!error) output.append(reinterpret_cast<const char*>(chunk.data()), size);
        if (stop.stop_requested()) return cancelled();
        if (error == std::errc::interrupted) continue;
        return !error;
    }
}

int Process::exit_status() {
    auto status = reap(*child_, Seconds(2));
    if (!status) {
        kill();
        status = reap(*child_);
    }
    if (id_ != 0) ::kill(-id_, SIGKILL);  // a worker that was killed leaves its compilers running
    id_ = 0;
    return status.value();
}

Result<Finished> run(const Command& command, Seconds limit, const std::stop_token& stop) {
    SPILLWAY_LET(process, start_awaited(command));
    const auto deadline = deadline_in(limit);
    const std::string program = fs::path(command.arguments.front()).filename();
    Finished finished;
    while (finished.output.size() <= max_output_bytes) {
        const auto more = process.read(finished.output, deadline, stop);
        if (!more && more.error().kind == ErrorKind::timed_out)
            return fail(ErrorKind::timed_out, fmt("{} was stopped at its limit of {} s.", program, limit.count()));
        SPILLWAY_TRY(more);
        if (*more) continue;
        finished.status = process.exit_status();
        return finished;
    }
    return fail(ErrorKind::failed, fmt("{} wrote more than the limit of {}.", program, format_bytes(max_output_bytes)));
}

}  // namespace spillway
