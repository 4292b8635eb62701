#include "engine/compile/compile.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/call_graph.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/diagnostics.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/limits.hpp"
#include "engine/compile/overlay.hpp"
#include "engine/compile/ptx_interface.hpp"
#include "engine/compile/ptxas_report.hpp"
#include "engine/compile/triton.hpp"
#include "engine/compile/unroll_macros.hpp"
#include "engine/ptx/header.hpp"
#include "engine/ptx/module.hpp"
#include "engine/ptx/parameter_copies.hpp"
#include "engine/source/debug_interface.hpp"
#include "engine/source/expansion.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/system/process.hpp"

namespace spillway {
namespace {

/// A compiler would wait on a pipe for ever, and read a device without end.
Result<> check_headers(const std::vector<Header>& headers, const Source& source) {
    for (const auto& [path, line] : headers)
        if (!is_file(path) && path != "/dev/null")
            return bad_input(fmt("{}:{}: this includes {}, which is a pipe or a device and not a regular file.",
                                 source.path.filename().string(), line, path.string()));
    return {};
}

Result<CompilerOutput> run_backend(const CompileJob& job, Product product) {
    const auto headers = local_headers(job.source, job.options.include_folders);
    SPILLWAY_TRY(check_headers(headers, job.source));
    const bool is_nvcc = job.options.compiler == Compiler::nvcc;
    SPILLWAY_LET(output, run_with_edits(is_nvcc ? run_nvcc : run_nvrtc, job, product, headers));
    if (output.succeeded || !is_nvcc) return std::move(output);
    const auto expanded = with_expanded_pragmas(job, parse_diagnostics(output.log, job.source, unit_path(job)));
    return expanded ? run_backend(*expanded, product) : std::move(output);
}

Result<CompilerOutput> run_compiler(const CompileJob& job, Product product) {
    SPILLWAY_TRY(check_options(job.options));
    if (job.options.compiler == Compiler::ptxas) return run_ptxas(job, product);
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

Function function_of(const std::string& symbol, const PtxModule& module, const std::map<std::string, Frame>& frames) {
    const PtxFunction& code = module.functions.at(symbol);
    const auto frame = frames.find(symbol);
    return {symbol,
            frame == frames.end() ? std::nullopt : std::optional(frame->second),
            {code.calls.begin(), code.calls.end()},
            code.allocates};
}

/// ptxas compiles a callee anew for each kernel, unless the code is relocatable.
CallGraph graph_of(const KernelReport& kernel, const PtxasReport& report, const PtxModule& module) {
    CallGraph graph{{kernel.symbol, function_of(kernel.symbol, module, kernel.frames)}};
    for (const auto& symbol : module.callees(kernel.symbol))
        graph[symbol] = function_of(symbol, module, kernel.frames.contains(symbol) ? kernel.frames : report.frames);
    return graph;
}

/// A function's first line information is its own head. Unlike the text, that knows overloads, macros and headers.
Location location_of(const PtxFunction& function, const PtxModule& module, const Build& build) {
    if (build.compiler == Compiler::ptxas) return {function.first_line};
    const auto file = module.files.find(function.place.file);
    if (file == module.files.end()) return {};
    const auto header = std::ranges::find(build.headers, file->second, &LineFile::name);
    if (header != build.headers.end()) return {.header = header->path, .header_line = function.place.line};
    return {file->second == build.unit_path ? function.place.line : 0};
}

Result<> read_kernels(std::string_view log, Build& build) {
    const PtxasReport report = parse_ptxas_report(log);
    const PtxModule module = parse_ptx_module(build.ptx);
    const auto lines = split(build.ptx, '\n');
    for (const auto& [symbol, function] : module.functions) {
        if (is_relocatable(build.cubin)) build.functions.push_back(function_of(symbol, module, report.frames));
        if (!function.is_kernel) continue;
        const std::string signature = readable_signature(symbol);
        const auto counts = std::ranges::find(report.kernels, symbol, &KernelReport::symbol);
        if (counts == report.kernels.end() || !counts->registers || !counts->frames.contains(symbol))
            return fail(ErrorKind::failed,
                        fmt("The compiler reported no resource usage for {}. Try another toolkit.", signature));
        Kernel kernel{.name = without_parameters(signature),
                      .signature = signature,
                      .symbol = symbol,
                      .resources = {.registers = *counts->registers,
                                    .frame = counts->frames.at(symbol),
                                    .shared_bytes = counts->shared_bytes,
                                    .barriers = counts->barriers},
                      .entry = module.entry_point(symbol),
                      .location = location_of(function, module, build),
                      .is_empty = !function.does_work};
        if (kernel.resources.frame.stack_bytes > 0)
            kernel.parameter_copies = find_parameter_copies(module, symbol, lines);
        trace_calls(kernel, graph_of(*counts, report, module));
        build.kernels.push_back(std::move(kernel));
    }
    set_constant_bytes(build.cubin, build.kernels);
    std::ranges::sort(build.kernels, {}, &Kernel::signature);
    return {};
}

/// ptxas's errors in inline assembly name files as the line information does.
void name_real_files(Build& build) {
    for (Diagnostic& diagnostic : build.diagnostics)
        if (const auto header = std::ranges::find(build.headers, diagnostic.file, &LineFile::name);
            header != build.headers.end())
            diagnostic.file = header->path;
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

std::string unit_path(const CompileJob& job) {
    std::string name = job.source.path.filename();
    std::ranges::replace_if(name, [](char c) { return !is_identifier_char(c) && c != '.' && c != '-'; }, '_');
    if (job.options.relocatable)  // files of one name may be linked together
        name = fmt("{:x}/{}", fs::hash_value(job.source.path.parent_path()), name);
    return "/spillway-source/" + name;
}

std::vector<LineFile> headers_in(std::string_view ptx, const CompileJob& job, const fs::path& folder) {
    std::vector<fs::path> libraries = job.options.system_folders;
    libraries.insert(libraries.end(), job.toolchain.include_folders.begin(), job.toolchain.include_folders.end());
    libraries.emplace_back("/usr/include");
    std::ranges::transform(libraries, libraries.begin(), real_path);
    std::vector<LineFile> headers;
    for (const auto& [number, name] : ptx_files(ptx)) {
        const std::string path = real_path(folder / name);
        const auto holds_it = [&](const fs::path& library) { return path.starts_with((library / "").native()); };
        if (is_file(path))
            headers.push_back({name, path, path.contains("/include/c++/") || std::ranges::any_of(libraries, holds_it)});
    }
    return headers;
}

Result<Traced<Build>> compile(const CompileJob& job) {
    SPILLWAY_LET(output, run_compiler(job, Product::cubin));
    if (log_has(output.log, DiagnosticKind::unsupported_arch)) return unsupported_arch(job);
    Build build{.compiler = job.options.compiler == Compiler::automatic ? Compiler::nvrtc : job.options.compiler,
                .compiler_version = output.version,
                .options = job.options,
                .succeeded = output.succeeded,
                .instance_symbol = output.instance_symbol,
                .unit_path = unit_path(job),
                .headers = std::move(output.headers)};
    build.diagnostics = parse_diagnostics(output.log, job.source, build.unit_path, output.ptx);
    name_real_files(build);
    if (output.succeeded) {
        build.ptx = std::move(output.ptx);
        build.cubin = std::move(output.cubin);
        SPILLWAY_TRY(read_kernels(output.log, build));
        if (build.compiler == Compiler::ptxas && build.kernels.size() == 1)
            build.kernels.front().entry.launch_shared_bytes = triton_shared_bytes(job.source.path);
    } else if (!std::ranges::contains(build.diagnostics, Severity::error, &Diagnostic::severity)) {
        const std::string_view said = trim(output.log).substr(0, 2000);
        build.diagnostics.push_back({.message = said.empty()
                                                    ? "The compiler failed and printed nothing. Run 'spillway doctor'."
                                                    : fmt("The compiler failed: {}", said)});
    }
    add_hints(build, job.source, job.toolchain);
    return Traced{std::move(build), std::move(output.dependencies)};
}

Result<Traced<Interface>> describe_interface(const CompileJob& job) {
    if (is_ptx(job.source.text))
        return Traced<Interface>{read_ptx_interface(job.source.text), std::vector<Dependency>()};
    // The compilers refuse -G together with an optimization level for ptxas, even where they stop at PTX.
    CompileJob debug = job;
    debug.options = without_ptxas_flags(job.options);
    SPILLWAY_LET(output, run_compiler(debug, Product::debug_ptx));
    if (output.succeeded) {
        SPILLWAY_LET(interface, read_interface(output.ptx));
        return Traced{std::move(interface), std::move(output.dependencies)};
    }
    const Build failed{.diagnostics = parse_diagnostics(output.log, job.source, unit_path(job))};
    return fail(ErrorKind::failed,
                "Parameter types are read from a debug (-G) compile, which failed: " + first_error(failed));
}

Result<std::string> build_program(const CompileJob& job) {
    SPILLWAY_LET(output, run_compiler(job, Product::program));
    if (output.succeeded) return std::move(output.cubin);
    const std::string_view missing = before(after(output.log, "undefined reference to `"), "'");
    if (missing.empty())
        return fail(ErrorKind::failed,
                    first_error({.diagnostics = parse_diagnostics(output.log, job.source, unit_path(job))}));
    return bad_input(
        fmt("{} is not a whole program: {} is not defined. Build the program yourself, and run it with "
            "'spillway capture'.",
            job.source.path.filename().string(), missing));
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
