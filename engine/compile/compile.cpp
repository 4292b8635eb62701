#include "engine/compile/compile.hpp"

#include <algorithm>

#include "engine/base/process.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/diagnostics.hpp"
#include "engine/compile/limits.hpp"
#include "engine/compile/overlay.hpp"
#include "engine/compile/ptx_module.hpp"
#include "engine/compile/ptxas_report.hpp"
#include "engine/source/debug_interface.hpp"
#include "engine/source/expansion.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

Result<CompilerOutput> run_backend(const CompileJob& job, Product product) {
    const auto backend = job.options.compiler == Compiler::nvcc ? run_nvcc : run_nvrtc;
    if (!includes_itself(job)) return backend(job, product);
    SPILLWAY_LET(root, TempFolder::create());
    SPILLWAY_LET(mirrored, overlaid(job, root.path()));
    mirrored.precompiles = false;
    SPILLWAY_LET(output, backend(mirrored, product));
    output.dependencies.reset();  // they were seen through the mirror
    output.log = replace_all(output.log, root.path().native(), "");
    return std::move(output);
}

Result<CompilerOutput> run_compiler(const CompileJob& job, Product product) {
    SPILLWAY_TRY(check_options(job.options));
    std::vector<Constant> defined;
    defined.reserve(job.options.defines.size());
    for (const auto& [name, value] : job.options.defines) defined.push_back({name, value});
    SPILLWAY_TRY(check_expansion(job.source, defined, job.options.include_folders));
    SPILLWAY_LET(output, run_backend(job, product));
    if (const auto refusal = output.succeeded ? std::nullopt : memory_refusal(output.log))
        return std::unexpected(*refusal);
    SPILLWAY_TRY(check_ptx_size(output.ptx));
    return std::move(output);
}

std::vector<Callee> callees_of(const KernelReport& kernel, const PtxasReport& report, const PtxModule& module) {
    std::vector<Callee> callees;
    for (const auto& symbol : module.callees(kernel.symbol)) {
        // ptxas compiles a callee anew for each kernel, unless the code is relocatable. One that it inlined
        // after all has no frame.
        const auto& frames = kernel.frames.contains(symbol) ? kernel.frames : report.frames;
        if (const auto frame = frames.find(symbol); frame != frames.end())
            callees.push_back({without_parameters(readable_signature(symbol)), symbol, frame->second});
    }
    return callees;
}

Result<std::vector<Kernel>> read_kernels(const CompilerOutput& output) {
    const PtxasReport report = parse_ptxas_report(output.log);
    const PtxModule module = parse_ptx_module(output.ptx);
    std::vector<Kernel> kernels;
    for (const auto& [symbol, function] : module.functions) {
        if (!function.is_kernel) continue;
        const std::string signature = readable_signature(symbol);
        const auto counts = std::ranges::find(report.kernels, symbol, &KernelReport::symbol);
        if (counts == report.kernels.end() || !counts->registers || !counts->frames.contains(symbol))
            return fail(ErrorKind::failed,
                        fmt("The compiler reported no counts for {}. Try another toolkit.", signature));
        const Resources resources{.registers = *counts->registers,
                                  .frame = counts->frames.at(symbol),
                                  .shared_bytes = counts->shared_bytes,
                                  .constant_bytes = constant_bytes(output.cubin, symbol),
                                  .barriers = counts->barriers,
                                  .callees = callees_of(*counts, report, module),
                                  .unbounded_stack = module.recurses(symbol)};
        kernels.push_back({without_parameters(signature), signature, symbol, resources, module.entry_point(symbol)});
    }
    std::ranges::sort(kernels, {}, &Kernel::signature);
    return kernels;
}

std::unexpected<Error> unsupported_arch(const CompileJob& job) {
    std::vector<std::string> names;
    for (const int capability : probe_tools(job.toolchain).capabilities) names.push_back(Arch{capability}.name());
    return bad_input(fmt("This compiler has no {}. Choose another toolkit, or one of: {}.", job.options.arch.name(),
                         join(names, ", ")));
}

std::string output_of(const fs::path& tool, const char* flag) {
    return tool.empty() ? "" : run({{tool, flag}}, Seconds(20)).value_or(Finished{}).output;
}

}  // namespace

std::string unit_path(const Source& source) {
    std::string name = source.path.filename();
    std::ranges::replace_if(name, [](char c) { return !is_identifier_char(c) && c != '.' && c != '-'; }, '_');
    return "/spillway-source/" + name;
}

Result<Traced<Build>> compile(const CompileJob& job) {
    SPILLWAY_LET(output, run_compiler(job, Product::cubin));
    if (output.log.contains("invalid value for --gpu-architecture") ||
        output.log.contains("Unsupported gpu architecture"))
        return unsupported_arch(job);
    Build build{.compiler = job.options.compiler == Compiler::nvcc ? Compiler::nvcc : Compiler::nvrtc,
                .compiler_version = output.version,
                .options = job.options,
                .succeeded = output.succeeded,
                .instance_symbol = output.instance_symbol,
                .unit_path = unit_path(job.source)};
    build.diagnostics = parse_diagnostics(output.log, job.source, build.unit_path, output.ptx);
    if (output.succeeded) {
        SPILLWAY_LET(kernels, read_kernels(output));
        build.kernels = std::move(kernels);
        build.ptx = std::move(output.ptx);
        build.cubin = std::move(output.cubin);
    } else if (!std::ranges::contains(build.diagnostics, Severity::error, &Diagnostic::severity)) {
        build.diagnostics.push_back({.message = fmt("The compiler failed: {}", trim(output.log).substr(0, 2000))});
    }
    add_hints(build, job.source);
    return Traced{std::move(build), std::move(output.dependencies)};
}

Result<Traced<Interface>> describe_interface(const CompileJob& job) {
    SPILLWAY_LET(output, run_compiler(job, Product::debug_ptx));
    if (output.succeeded) {
        SPILLWAY_LET(interface, read_interface(output.ptx));
        return Traced{std::move(interface), std::move(output.dependencies)};
    }
    const Build failed{.diagnostics = parse_diagnostics(output.log, job.source, unit_path(job.source))};
    return fail(ErrorKind::failed,
                "Parameter types are read from a debug (-G) compile, which failed: " + first_error(failed));
}

ToolVersions probe_tools(const Toolchain& toolchain) {
    ToolVersions versions{.nvcc = version_in_banner(output_of(toolchain.nvcc, "--version")),
                          .nvdisasm = version_in_banner(output_of(toolchain.nvdisasm, "--version"))};
    const auto probed = probe_nvrtc(toolchain, versions);
    if (probed) return versions;
    versions.nvrtc_problem = probed.error().message;
    const std::string listing = output_of(toolchain.nvcc, "--list-gpu-code");
    for (const auto line : split(listing, '\n'))
        if (const auto arch = parse_arch(trim(line))) versions.capabilities.push_back(arch->capability);
    std::ranges::sort(versions.capabilities);
    return versions;
}

}  // namespace spillway
