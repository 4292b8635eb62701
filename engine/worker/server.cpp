#include "engine/worker/server.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <unistd.h>

#include "engine/base/text.hpp"
#include "engine/compile/compile.hpp"
#include "engine/compile/limits.hpp"
#include "engine/launch/printed.hpp"
#include "engine/launch/session.hpp"
#include "engine/worker/frame.hpp"
#include "engine/worker/protocol.hpp"
#include "engine/worker/sanitizer.hpp"
#include "engine/worker/worker_capture.hpp"

namespace spillway {
namespace {

template <class T>
Reply reply_with(Result<T> result) {
    if (!result) return result.error();
    return std::move(*result);
}

/// A worker that compiles never launches.
void set_up_compiler_memory() {
    limit_compiler_memory();
    // What one compile frees is kept for the next, which saves thousands of page faults.
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
}

class Handler {
public:
    Reply operator()(const Toolchain& toolchain) const { return probe_tools(toolchain); }
    Reply operator()(const CompileJob& job) const {
        set_up_compiler_memory();
        return reply_with(compile(job));
    }
    Reply operator()(const DescribeInterface& request) const {
        set_up_compiler_memory();
        return reply_with(describe_interface(request.job));
    }
    Reply operator()(const BuildProgram& request) const {
        set_up_compiler_memory();
        return reply_with(build_program(request.job));
    }

    Reply operator()(CaptureRequest& request) const { return reply_with(capture_in_worker(std::move(request))); }

    Reply operator()(const WarmUp& request) const {
        (*this)(CompileJob{request.toolchain, {"/warm-up.cu", "__global__ void k() {}"}, {.arch = request.arch}});
        return Done{};
    }
    Reply operator()(ListGpus) const { return reply_with(list_gpus()); }
    Reply operator()(OpenGpu request) {
        session_.reset();
        return reply_with(open_gpu(request.device));
    }
    Reply operator()(Preparation& preparation) {
        session_.reset();
        if (preparation.cupti.empty()) preparation.cupti = find_toolchain().value_or(Toolchain{}).cupti;
        auto session = Session::prepare(std::move(preparation));
        if (!session) return session.error();
        session_.emplace(std::move(*session));
        return Done{};
    }
    Reply operator()(const Trial& trial) { return session_ ? Reply(session_->run(trial)) : unprepared(); }
    Reply operator()(const OriginalTrial& trial) { return session_ ? Reply(session_->run(trial)) : unprepared(); }
    Reply operator()(const Round& round) { return session_ ? reply_with(session_->run(round)) : unprepared(); }
    Reply operator()(const DataTrial& trial) { return session_ ? reply_with(session_->run(trial)) : unprepared(); }
    Reply operator()(const BoundsTrial& trial) { return session_ ? reply_with(session_->run(trial)) : unprepared(); }
    Reply operator()(const ReachTrial& trial) { return session_ ? reply_with(session_->run(trial)) : unprepared(); }
    Reply operator()(const FirstBlocksTrial& trial) {
        return session_ ? reply_with(session_->run(trial).transform([] { return Done{}; })) : unprepared();
    }
    Reply operator()(RaceTrial& trial) const { return reply_with(check_races_in_worker(std::move(trial))); }
    Reply operator()(ReadBuffer request) const {
        return session_ ? reply_with(session_->read(request.buffer)) : unprepared();
    }
    Reply operator()(const CountingTrial& trial) {
        return session_ ? reply_with(session_->count(trial)) : unprepared();
    }
    Reply operator()(const WatchedTrial& trial) {
        return session_ ? reply_with(session_->watch(trial).transform([] { return Done{}; })) : unprepared();
    }
    Reply operator()(SamplingTrial& trial) {
        if (trial.cupti.empty()) trial.cupti = find_toolchain().value_or(Toolchain{}).cupti;
        return session_ ? reply_with(session_->sample_stalls(trial)) : unprepared();
    }
    Reply operator()(Quit) {
        session_.reset();
        std::exit(0);
    }

private:
    static Reply unprepared() { return Error{ErrorKind::failed, "The launch worker has no buffers yet."}; }
    std::optional<Session> session_;
};

Reply answer(Handler& handler, std::string_view payload) try {
    auto request = decode_request(payload);
    return request ? std::visit(handler, *request) : request.error();
} catch (const std::bad_alloc&) {
    return Error{ErrorKind::bad_input, "The worker ran out of memory. Make the source or the buffers smaller."};
}

/// Ends this process and its children once nobody is left to read its answers, even in the middle of a kernel.
void end_with_the_reader(int output) {
    std::thread([output] {
        pollfd watched{.fd = output};
        while (poll(&watched, 1, -1) <= 0) {
        }
        kill(-getpid(), SIGKILL);
        _exit(1);
    }).detach();
}

}  // namespace

bool write_all(int output, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(output, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return false;
        bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
    return true;
}

int serve() {
    setpgid(0, 0);  // so that one signal ends nvcc's children too
    const int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    capture_printed();
    end_with_the_reader(output);

    Handler handler;
    std::string received;
    std::array<char, 1U << 16U> chunk;
    while (true) {
        const auto payload = take_frame(received);
        if (payload && !*payload) {
            const ssize_t size = read(STDIN_FILENO, chunk.data(), chunk.size());
            if (size == 0 || (size < 0 && errno != EINTR)) _exit(0);  // without waiting for a kernel that still runs
            received.append(chunk.data(), std::max<ssize_t>(size, 0));
            continue;
        }
        auto frame = make_frame(encode(payload ? answer(handler, **payload) : Reply(payload.error())));
        if (!frame) frame = make_frame(encode(Reply(frame.error())));
        if (!write_all(output, *frame) || !payload) return 1;
    }
}

}  // namespace spillway
