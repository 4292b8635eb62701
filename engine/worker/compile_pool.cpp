#include "engine/worker/compile_pool.hpp"

#include <algorithm>

#include "engine/base/log.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/diagnostics.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/limits.hpp"
#include "engine/ptx/header.hpp"
#include "engine/worker/frame.hpp"
#include "engine/worker/linking.hpp"

namespace spillway {
namespace {

/// All that an answer depends on but its headers. The programs are known by their files, which unlike their versions
/// cost nothing to ask for, and the worker's stands for the way in which Spillway compiles and stores.
std::string key_of(const CompileJob& job, Product product, const std::vector<std::string>& worker_command) {
    const Toolchain& tools = job.toolchain;
    std::vector<std::string> parts = worker_command;
    parts.push_back(fmt("{} {} {}", protocol_version, product == Product::cubin, stamp_of(worker_command.front())));
    if (job.options.compiler == Compiler::nvcc) {
        const fs::path host = tools.host_compiler.empty() ? find_on_path("gcc").value_or("") : tools.host_compiler;
        for (const fs::path& program : {tools.nvcc, tools.ptxas, tools.root / "nvvm/bin/cicc", host})
            parts.push_back(stamp_of(program));
        for (const char* name :
             {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH"})
            parts.push_back(environment_variable(name).value_or(""));
    } else {
        parts.push_back(stamp_of(job.options.compiler == Compiler::ptxas ? tools.ptxas : tools.nvrtc));
    }
    parts.push_back(encode(Request(job)));
    return join(parts, "\n");
}

}  // namespace

CompilePool::CompilePool(Toolchain toolchain, std::vector<std::string> worker_command, Seconds limit, Cache& cache)
    : toolchain_(std::move(toolchain)),
      worker_command_(std::move(worker_command)),
      cache_(cache),
      compilers_(worker_command_, limit) {}

template <class Answer>
Result<Answer> CompilePool::cached(const CompileJob& job, Product product, const std::stop_token& stop) {
    SPILLWAY_TRY(check_source_size(job.source.text));
    const std::string key = key_of(job, product, worker_command_);
    const auto turn = cache_.take_turn(key, stop);
    SPILLWAY_TRY(turn);
    if (const auto payload = cache_.find(key)) {
        auto known = answer_in<Traced<Answer>>(decode_reply(*payload));
        if (known && are_unchanged(known->dependencies)) {
            SPILLWAY_LOG(cache, "hit for {}", job.source.path.string());
            note_read(job.source.path, known->dependencies);
            return std::move(known->value);
        }
    }
    SPILLWAY_LOG(cache, "miss for {}", job.source.path.string());
    SPILLWAY_LOG(compile, "{} {} for {}, {}: {}", compiler_names[job.options.compiler], job.source.path.string(),
                 job.options.arch.name(), product == Product::cubin ? "cubin" : "parameter types",
                 join(code_flags(job.options, job.options.compiler), " ") + " " + to_string(job.options.defines));
    ++compiles_run_;
    auto reply = compilers_.compile(job, product, stop);
    const auto* traced = reply ? std::get_if<Traced<Answer>>(&*reply) : nullptr;
    if (traced != nullptr && are_unchanged(traced->dependencies)) cache_.keep(key, encode(*reply));
    SPILLWAY_LET(made, answer_in<Traced<Answer>>(std::move(reply)));
    note_read(job.source.path, made.dependencies);
    return std::move(made.value);
}

void CompilePool::note_read(const fs::path& source, const Dependencies& dependencies) {
    const std::scoped_lock lock(mutex_);
    SourceDependencies& own = dependencies_[source];
    own.are_all_known &= dependencies.has_value();
    if (dependencies)
        for (const auto& [path, state] : *dependencies) own.states[path] = state;
}

bool CompilePool::has_read(const fs::path& path) const {
    if (!is_file(path)) return false;
    const std::scoped_lock lock(mutex_);
    std::error_code error;
    for (const auto& [source, own] : dependencies_)
        for (const auto& [read, state] : own.states)
            if (!state.empty() && fs::equivalent(read, path, error)) return true;
    return false;
}

Dependencies CompilePool::dependencies_of(const fs::path& source) const {
    const std::scoped_lock lock(mutex_);
    const auto own = dependencies_.find(source);
    if (own == dependencies_.end() || !own->second.are_all_known) return std::nullopt;
    std::vector<Dependency> dependencies;
    for (const auto& [path, state] : own->second.states) dependencies.push_back({path, state});
    return dependencies;
}

std::string CompilePool::identity_of(const Source& source, const CompileOptions& options) const {
    CompileJob job{toolchain_, source, options};
    job.options.compiler = Compiler::nvcc;
    return join(
        {compiler_names[options.compiler], stamp_of(toolchain_.nvrtc), key_of(job, Product::cubin, worker_command_)},
        "\n");
}

Result<Build> CompilePool::compile(const Source& source, const CompileOptions& options, const std::stop_token& stop,
                                   const std::function<void(const Build&)>& on_first_failure) {
    SPILLWAY_LET(build, compile_alone(source, options, stop, on_first_failure));
    const CompileAlone compile_other = [&](const Source& other, const CompileOptions& its_options) {
        return compile_alone(other, its_options, stop, {});
    };
    // Which files are linked can change with any of the project's.
    if (is_relocatable(build.cubin) && !options.link_commands.empty()) note_read(source.path, std::nullopt);
    if (is_relocatable(build.cubin)) SPILLWAY_TRY(link_build(build, source, toolchain_, compile_other, stop));
    return std::move(build);
}

Result<Build> CompilePool::compile_alone(const Source& source, const CompileOptions& options,
                                         const std::stop_token& stop,
                                         const std::function<void(const Build&)>& on_first_failure) {
    const auto with = [&](Compiler compiler) {
        CompileJob job{toolchain_, source, options};
        job.options.compiler = compiler;
        return cached<Build>(job, Product::cubin, stop);
    };
    if (is_ptx(source.text)) return with(Compiler::ptxas);
    if (options.compiler != Compiler::automatic) return with(options.compiler);
    const Compiler called_for = compiler_for_flags(options);
    if (called_for == Compiler::nvrtc) return with(Compiler::nvrtc);
    if (toolchain_.nvrtc.empty() || (called_for == Compiler::nvcc && !toolchain_.nvcc.empty()))
        return with(Compiler::nvcc);

    SPILLWAY_LET(quick, with(Compiler::nvrtc));
    const bool hides_kernels = quick.kernels.empty() && source.text.contains("__CUDACC_RTC__");
    if (quick.succeeded && !hides_kernels) return std::move(quick);
    const bool has_host_code = needs_nvcc(quick);
    if (on_first_failure && !has_host_code) on_first_failure(quick);
    auto full = with(Compiler::nvcc);
    if (full && !full->succeeded && has_host_code) {
        CompileJob on_device{toolchain_, source, options};
        on_device.options.compiler = Compiler::nvrtc;
        on_device.options.flags.emplace_back("--device-as-default-execution-space");
        const auto suggests_it = [](const Diagnostic& each) { return each.message.contains("-default-device"); };
        if (const auto hint = std::ranges::find_if(quick.diagnostics, suggests_it);
            hint != quick.diagnostics.end() &&
            cached<Build>(on_device, Product::cubin, stop).value_or(Build{}).succeeded) {
            quick.diagnostics = {*hint,
                                 {.severity = Severity::note,
                                  .message = "It compiles with that flag. Pass --flag=-default-device, or add "
                                             "-default-device to the compiler flags."}};
            return std::move(quick);
        }
    }
    if (full ? full->succeeded || has_host_code : full.error().kind == ErrorKind::cancelled) return full;
    if (has_host_code)
        quick.diagnostics.push_back(
            {.severity = Severity::note, .message = "This file needs nvcc. " + full.error().message});
    return std::move(quick);
}

Result<Interface> CompilePool::describe(const Source& source, const Build& build, const std::stop_token& stop) {
    CompileJob job{toolchain_, source, build.options};
    job.options.cap.reset();
    return cached<Interface>(job, Product::debug_ptx, stop);
}

Result<std::string> CompilePool::build_program(const Source& source, CompileOptions options,
                                               const std::stop_token& stop) {
    options.compiler = Compiler::nvcc;
    return answer_in<std::string>(compilers_.compile({toolchain_, source, std::move(options)}, Product::program, stop));
}

Result<ToolVersions> CompilePool::versions(const std::stop_token& stop) {
    return answer_in<ToolVersions>(compilers_.probe(toolchain_, stop));
}

}  // namespace spillway
