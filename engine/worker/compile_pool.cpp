#include "engine/worker/compile_pool.hpp"

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/diagnostics.hpp"

namespace spillway {

CompilePool::CompilePool(Toolchain toolchain, std::vector<std::string> worker_command, Seconds limit)
    : toolchain_(std::move(toolchain)), worker_command_(std::move(worker_command)), limit_(limit) {}

template <class Answer>
Result<Answer> CompilePool::call(const Request& request, const std::stop_token& stop) {
    Worker worker(worker_command_);
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
        worker = std::move(idle_.back());
        idle_.pop_back();
    }
    const bool was_idle = worker.is_running();
    auto answer = worker.call<Answer>(request, limit_, stop);
    // A worker may have died while it was idle, which says nothing about this job.
    if (!answer && answer.error().kind == ErrorKind::failed && was_idle && !worker.is_running())
        answer = worker.call<Answer>(request, limit_, stop);
    if (!answer && answer.error().kind == ErrorKind::timed_out)
        answer.error().message =
            fmt("The compiler was stopped at its limit of {} s. Look for runaway templates, macros or unrolling.",
                limit_.count());
    if (const std::scoped_lock lock(mutex_); worker.is_running() && std::ssize(idle_) <= core_count())
        idle_.push_back(std::move(worker));
    return answer;
}

Result<Build> CompilePool::compile(const Source& source, const CompileOptions& options, const std::stop_token& stop,
                                   const std::function<void(const Build&)>& on_first_failure) {
    const auto with = [&](Compiler compiler) {
        CompileJob job{toolchain_, source, options};
        job.options.compiler = compiler;
        return call<Build>(std::move(job), stop);
    };
    if (options.compiler != Compiler::automatic) return with(options.compiler);
    if (toolchain_.nvrtc.empty()) return with(Compiler::nvcc);

    SPILLWAY_LET(quick, with(Compiler::nvrtc));
    const bool hides_kernels = quick.kernels.empty() && source.text.contains("__CUDACC_RTC__");
    if (quick.succeeded && !hides_kernels) return std::move(quick);
    const bool has_host_code = needs_nvcc(quick);
    if (on_first_failure && !has_host_code) on_first_failure(quick);
    auto full = with(Compiler::nvcc);
    if (full ? full->succeeded || has_host_code : full.error().kind == ErrorKind::cancelled) return full;
    if (has_host_code)
        quick.diagnostics.push_back(
            {.severity = Severity::note, .message = "This file needs nvcc. " + full.error().message});
    return std::move(quick);
}

Result<Interface> CompilePool::describe(const Source& source, const Build& build, const std::stop_token& stop) {
    CompileJob job{toolchain_, source, build.options};
    job.options.cap.reset();
    return call<Interface>(DescribeInterface{std::move(job)}, stop);
}

Result<ToolVersions> CompilePool::versions(const std::stop_token& stop) {
    return call<ToolVersions>(toolchain_, stop);
}

}  // namespace spillway
