#pragma once

#include <csignal>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "engine/remote/host.hpp"
#include "engine/system/shell.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {

inline void eventually(const std::function<bool()>& condition) {
    for (const auto deadline = deadline_in(Seconds(20)); !condition();) {
        if (Clock::now() > deadline) throw std::runtime_error("What was awaited did not happen.");
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

/// A process that has ended but has not been reaped counts as gone.
inline bool is_alive(int id) {
    std::error_code error;
    return !fs::read_symlink(fmt("/proc/{}/exe", id), error).empty();
}

/// The numbers in a file, one to a line.
inline std::vector<int> ids_in(const fs::path& path) {
    const std::string text = read_file(path).value_or("");
    std::vector<int> ids;
    for (const auto line : split(text, '\n'))
        if (const auto id = to_integer(line)) ids.push_back(*id);
    return ids;
}

/// The command, made to append its process's id to a file first.
inline std::vector<std::string> noting_id(const fs::path& file, std::vector<std::string> command) {
    command.insert(command.begin(), {"/bin/sh", "-c", R"(echo $$ >>"$0"; exec "$@")", file});
    return command;
}

/// A remote through `words` whose copy of the worker is in `scratch`. Each connection's id goes into "connections".
inline Remote remote_in(const Scratch& scratch, std::vector<std::string> words = {}) {
    words.insert(words.end(), {"env", "XDG_CACHE_HOME=" + (scratch / "server").string()});
    std::string command;
    for (const std::string& word : noting_id(scratch / "connections", std::move(words)))
        command += shell_quoted(word) + " ";
    return must(make_remote("box", command));
}

/// A real OpenSSH server on loopback, with keys of its own and a banner on both streams.
class SshServer {
public:
    static constexpr const char* program = "/usr/sbin/sshd";

    explicit SshServer(const Scratch& scratch) {
        for (const char* key : {"host-key", "user-key"})
            must(run({{"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", scratch / key}}, Seconds(20)));
        const int port = free_port();
        const std::string folder = (scratch / "").string();
        scratch.write("banner", "Authorised use only.\n");
        scratch.write("sshd.conf",
                      fmt("ListenAddress 127.0.0.1:{1}\nHostKey {0}host-key\nAuthorizedKeysFile {0}user-key.pub\n"
                          "StrictModes no\nPasswordAuthentication no\nPidFile none\nBanner {0}banner\n"
                          "ForceCommand printf 'Welcome!\\nSPWY quota: 93%%'; eval \"$SSH_ORIGINAL_COMMAND\"\n",
                          folder, port));
        config_ = scratch.write("ssh.conf", fmt("Host *\nHostName 127.0.0.1\nPort {1}\nIdentityFile {0}user-key\n"
                                                "IdentitiesOnly yes\nBatchMode yes\nStrictHostKeyChecking accept-new\n"
                                                "UserKnownHostsFile {0}known\nHost behind\nProxyJump box\n",
                                                folder, port));
        if (std::error_code error; geteuid() == 0) fs::create_directories("/run/sshd", error);  // sshd's own demand
        server_.emplace(
            must(Process::start({{program, "-D", "-e", "-f", scratch / "sshd.conf"}, {}, scratch / "sshd.log"})));
        eventually([&] { return read_file(scratch / "sshd.log").value_or("").contains("Server listening"); });
    }

    /// The host "behind" is reached through "box" as a jump host.
    [[nodiscard]] std::vector<std::string> command(const std::string& host = "box") const {
        return {"ssh", "-F", config_, host};
    }

private:
    static int free_port() {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* generic = reinterpret_cast<sockaddr*>(&address);
        const int listener = socket(AF_INET, SOCK_STREAM, 0);
        const bool is_bound = bind(listener, generic, size) == 0 && getsockname(listener, generic, &size) == 0;
        close(listener);
        if (!is_bound) throw std::runtime_error("There is no free port on loopback.");
        return ntohs(address.sin_port);
    }

    fs::path config_;
    std::optional<Process> server_;
};

}  // namespace spillway::test
