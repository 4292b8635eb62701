#include "engine/system/user_program.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/base/log.hpp"

namespace spillway {
namespace {

std::atomic<pid_t> signalled_program;

/// While this lasts, signals go to the program. Those from the terminal reach it without our help.
class SignalForwarding {
public:
    explicit SignalForwarding(pid_t program) {
        signalled_program = program;
        struct sigaction forward{};
        forward.sa_flags = SA_SIGINFO | SA_RESTART;
        forward.sa_sigaction = [](int number, siginfo_t* info, void*) {
            if (info->si_code != SI_KERNEL && info->si_pid != signalled_program) kill(signalled_program, number);
        };
        for (std::size_t i = 0; i < numbers.size(); ++i) sigaction(numbers[i], &forward, &earlier_[i]);
    }
    SignalForwarding(const SignalForwarding&) = delete;
    ~SignalForwarding() {
        for (std::size_t i = 0; i < numbers.size(); ++i) sigaction(numbers[i], &earlier_[i], nullptr);
    }

private:
    static constexpr std::array numbers{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    std::array<struct sigaction, numbers.size()> earlier_{};
};

std::vector<char*> as_argv(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

Result<pid_t> spawn(const UserProgram& program, const fs::path& log) {
    if (!program.folder.empty() && !is_folder(program.folder))
        return bad_input(fmt("There is no folder {} to run the program in.", program.folder.string()));
    std::vector<std::string> arguments = program.arguments;
    std::vector<std::string> variables;
    variables.reserve(program.variables.size());
    for (const auto& [name, value] : program.variables) variables.push_back(fmt("{}={}", name, value));
    for (char** entry = environ; *entry != nullptr; ++entry)
        if (std::ranges::none_of(program.variables, [&](const auto& own) { return own.first == before(*entry, "="); }))
            variables.emplace_back(*entry);
    // posix_spawn changes the folder only from glibc 2.29 on.
    if (!program.folder.empty()) arguments.insert(arguments.begin(), {"env", "-C", program.folder, "--"});

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (program.streams == Streams::collected) {
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
    }
    if (program.streams != Streams::inherited) posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    sigset_t ignored_by_us;
    sigemptyset(&ignored_by_us);
    for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&ignored_by_us, number);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t id = 0;
    const int error = posix_spawnp(&id, arguments.front().c_str(), &files, &attributes, as_argv(arguments).data(),
                                   as_argv(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error == 0) return id;
    const std::string& name = program.arguments.front();
    return bad_input(
        fmt("Cannot start {}: {}.{}", name, std::generic_category().message(error),
            !name.contains('/') && is_file(name) ? fmt(" For the one in this folder, write ./{}.", name) : ""));
}

std::string last_lines(const fs::path& log) {
    constexpr std::streamoff most_bytes = 8192;
    std::ifstream file(log, std::ios::binary | std::ios::ate);
    file.seekg(std::max<std::streamoff>(file.tellg() - most_bytes, 0));
    std::string text(most_bytes, '\0');
    text.resize(file.read(text.data(), most_bytes).gcount());
    return text;
}

}  // namespace

std::string describe(const ProgramEnd& end) {
    if (end.signal != 0) return fmt("The program was ended by signal {} ({}).", end.signal, strsignal(end.signal));
    return end.status == 0 ? "" : fmt("The program exited with status {}.", end.status);
}

Result<FinishedProgram> run_user_program(const UserProgram& program, const std::stop_token& stop) {
    SPILLWAY_LOG(process, "{}", join(program.arguments, " "));
    SPILLWAY_LET(scratch, TempFolder::create());
    const fs::path log = scratch.path() / "output";
    SPILLWAY_LET(id, spawn(program, log));
    siginfo_t ended{};
    {
        std::optional<SignalForwarding> forwarding;
        if (program.streams != Streams::collected) forwarding.emplace(id);
        std::jthread killer;
        const std::stop_callback on_stop(stop, [&] {
            kill(id, SIGTERM);
            killer = std::jthread([id](const std::stop_token& has_ended) {
                std::mutex mutex;
                std::unique_lock lock(mutex);
                std::condition_variable_any().wait_for(lock, has_ended, std::chrono::seconds(5), [] { return false; });
                if (!has_ended.stop_requested()) kill(id, SIGKILL);
            });
        });
        TEMP_FAILURE_RETRY(
            waitid(P_PID, id, &ended, WEXITED | WNOWAIT));  // its id stays taken while it may be signalled
    }
    TEMP_FAILURE_RETRY(waitpid(id, nullptr, 0));
    const int signal = ended.si_code == CLD_EXITED ? 0 : ended.si_status;
    return FinishedProgram{{signal == 0 ? ended.si_status : 128 + signal, signal},
                           program.streams == Streams::collected ? last_lines(log) : ""};
}

}  // namespace spillway
