#include "engine/system/process.hpp"

#include <array>
#include <csignal>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/base/log.hpp"

namespace spillway {
namespace {

constexpr std::size_t max_output_bytes = 1U << 30U;

struct PipeEnds {
    PipeEnds() : is_open(pipe2(ends.data(), O_CLOEXEC) == 0) {}
    PipeEnds(const PipeEnds&) = delete;
    ~PipeEnds() { std::ranges::for_each(ends, close); }

    std::array<int, 2> ends{-1, -1};  // to read, to write
    bool is_open;
};

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

std::vector<std::string> environment_for(const Command& command) {
    std::vector<std::string> variables;
    if (!command.folder.empty()) variables.push_back("TMPDIR=" + command.folder.string());
    for (char** entry = environ; *entry != nullptr; ++entry)
        if (command.folder.empty() || before(*entry, "=") != "TMPDIR") variables.emplace_back(*entry);
    return variables;
}

/// Runs between fork and exec, where nothing may allocate. posix_spawn has no way to end a child with its parent.
bool set_up_child(const Command& command, int input, int output, pid_t ends_with) {
    constexpr int most_descriptors = 4096;
    if (ends_with != 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != ends_with)) return false;
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    sigset_t no_signals;
    sigemptyset(&no_signals);
    sigprocmask(SIG_SETMASK, &no_signals, nullptr);
    const int errors = command.error_log.empty() ? output : open(command.error_log.c_str(), O_WRONLY | O_CREAT, 0640);
    for (const auto& [from, to] : {std::pair(input, STDIN_FILENO), {output, STDOUT_FILENO}, {errors, STDERR_FILENO}})
        if (from < 0 || dup2(from, to) < 0 || fcntl(to, F_SETFD, 0) != 0) return false;
    for (int descriptor = STDERR_FILENO + 1; descriptor < most_descriptors; ++descriptor)
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return command.folder.empty() || chdir(command.folder.c_str()) == 0;
}

}  // namespace

Process::Process(Process&& other) noexcept
    : input_(std::exchange(other.input_, -1)),
      output_(std::exchange(other.output_, -1)),
      id_(std::exchange(other.id_, 0)) {}

Process::~Process() {
    close(input_);
    close(output_);
    kill();
    release();
}

Result<Process> Process::start(const Command& command, Lifetime lifetime) {
    SPILLWAY_LOG(process, "{}", join(command.arguments, " "));
    std::signal(SIGPIPE, SIG_IGN);  // writing to a dead child is an error to report
    std::vector<std::string> arguments = command.arguments;
    std::vector<std::string> variables = environment_for(command);
    const std::string program =
        arguments.front().contains('/') ? fs::absolute(arguments.front()).string() : arguments.front();
    const std::vector<char*> argv = pointers_to(arguments);
    const std::vector<char*> envp = pointers_to(variables);
    const pid_t ends_with = lifetime == Lifetime::of_this_thread ? getpid() : 0;

    PipeEnds input;
    PipeEnds output;
    PipeEnds failure;
    const pid_t id = input.is_open && output.is_open && failure.is_open ? fork() : -1;
    int error = id < 0 ? errno : 0;
    if (id == 0) {
        if (set_up_child(command, input.ends[0], output.ends[1], ends_with))
            execvpe(program.c_str(), argv.data(), envp.data());
        error = errno;
        std::ignore = ::write(failure.ends[1], &error, sizeof error);
        _exit(1);
    }
    Process process;
    process.id_ = std::max(id, 0);
    close(std::exchange(failure.ends[1], -1));
    if (id > 0) TEMP_FAILURE_RETRY(::read(failure.ends[0], &error, sizeof error));
    if (error != 0)
        return fail(ErrorKind::missing,
                    fmt("Cannot start {}: {}.", command.arguments.front(), std::generic_category().message(error)));
    process.input_ = std::exchange(input.ends[1], -1);
    process.output_ = std::exchange(output.ends[0], -1);
    fcntl(process.input_, F_SETFL, O_NONBLOCK);
    return process;
}

void Process::kill() const {
    if (id_ == 0) return;
    ::kill(-id_, SIGKILL);
    ::kill(id_, SIGKILL);
}

std::optional<int> Process::wait(Seconds limit) const {
    for (const auto deadline = deadline_in(limit); Clock::now() < deadline;
         std::this_thread::sleep_for(std::chrono::microseconds(250))) {
        siginfo_t ended{};
        if (waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0)
            return ended.si_status + (ended.si_code == CLD_EXITED ? 0 : 128);
    }
    return std::nullopt;
}

void Process::release() {
    if (const pid_t id = std::exchange(id_, 0); id != 0) TEMP_FAILURE_RETRY(waitpid(id, nullptr, 0));
}

void Process::end(Seconds grace) {
    if (id_ == 0) return;
    close(std::exchange(input_, -1));
    ::kill(id_, SIGTERM);
    if (!wait(grace)) kill();
    release();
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
        if (Clock::now() >= deadline) return fail(ErrorKind::timed_out, "It timed out.");
        // A killed child that is stuck in the GPU driver can keep its pipe open, so look at `stop` often.
        if (pollfd ready{.fd = output_, .events = POLLIN}; poll(&ready, 1, 20) <= 0) continue;

        std::array<char, 1U << 16U> chunk;
        const ssize_t size = TEMP_FAILURE_RETRY(::read(output_, chunk.data(), chunk.size()));
        if (size > 0) output.append(chunk.data(), size);
        if (stop.stop_requested()) return cancelled();
        return size > 0;
    }
}

int Process::exit_status() {
    const int status = wait(Seconds(2)).value_or(128 + SIGKILL);
    kill();  // a worker that was killed leaves its compilers running
    release();
    return status;
}

Result<Finished> run(const Command& command, Seconds limit, const std::stop_token& stop) {
    SPILLWAY_LET(process, Process::start(command, Lifetime::of_this_thread));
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
