#include "engine/base/text.hpp"
#include "engine/compile/backend.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/triton.hpp"
#include "engine/ptx/header.hpp"
#include "engine/ptx/module.hpp"
#include "engine/system/process.hpp"

namespace spillway {
namespace {

/// ptxas refuses any other character, even in a comment.
std::string with_ascii_comments(std::string ptx) {
    for (auto at = ptx.find("//"); at != std::string::npos; at = ptx.find("//", at))
        for (; at < ptx.size() && ptx[at] != '\n'; ++at)
            if (static_cast<unsigned char>(ptx[at]) > 0x7F) ptx[at] = '?';
    return ptx;
}

Result<CompilerOutput> assemble_once(const CompileJob& job, const std::string& ptx) {
    SPILLWAY_LET(scratch, TempFolder::create());
    SPILLWAY_TRY(write_file(scratch.path() / "unit.ptx", ptx, Sync::no));
    Command command{
        {job.toolchain.ptxas, "unit.ptx", "-o", "unit.cubin", "-v", "-lineinfo", "-arch=" + job.options.arch.name()},
        scratch.path()};
    for (std::string& flag : ptxas_flags(job.options)) command.arguments.push_back(std::move(flag));
    SPILLWAY_LET(finished, run(command, std::chrono::hours(1)));  // whoever asked the worker sets the real limit
    return CompilerOutput{.succeeded = finished.status == 0,
                          .log = std::move(finished.output),
                          .ptx = ptx,
                          .cubin = read_file(scratch.path() / "unit.cubin").value_or("")};
}

/// Compilers stamp their own ISA version on PTX that an older ptxas mostly assembles all the same.
Result<CompilerOutput> assemble_any_version(const CompileJob& job) {
    const std::string ptx = with_ascii_comments(job.source.text);
    SPILLWAY_LET(first, assemble_once(job, ptx));
    const std::string_view own = ptx_version(ptx);
    const std::string_view newest = before(after(first.log, "current version is '"), "'");
    if (first.succeeded || own.empty() || newest.empty()) return std::move(first);
    SPILLWAY_LET(second, assemble_once(job, std::string(ptx).replace(own.data() - ptx.data(), own.size(), newest)));
    second.log += fmt(
        "\nptxas warning : The file is PTX ISA {}, and was assembled as {}, the newest that this ptxas has. For the "
        "figures of its own toolkit, name that with --toolkit.\n",
        own, newest);
    return std::move(second);
}

}  // namespace

Result<CompilerOutput> run_ptxas(const CompileJob& job, Product product) {
    if (product != Product::cubin)
        return bad_input("PTX has no main function. Run its program with 'spillway capture'.");
    if (job.toolchain.ptxas.empty())
        return fail(ErrorKind::missing,
                    "PTX needs ptxas, which was not found. Install the toolkit's cuda-nvcc package.");
    SPILLWAY_LET(output, assemble_any_version(job));
    if (log_has(output.log, DiagnosticKind::unresolved_extern) && !job.options.relocatable) {
        CompileJob relocatable = job;
        relocatable.options.relocatable = true;
        return run_ptxas(relocatable, product);
    }
    if (log_has(output.log, DiagnosticKind::wrong_ptx_target))
        output.log = fmt("ptxas fatal : The PTX has .target {}, and cannot be assembled for {}. Choose {}.",
                         ptx_target(job.source.text), job.options.arch.name(), ptx_target(job.source.text));
    if (job.options.fast_math || !job.options.defines.empty())
        output.log += "\nptxas warning : Defines and fast math do not change PTX that is already generated.\n";
    const auto banner = run({{job.toolchain.ptxas, "--version"}}, Seconds(20));
    output.version = version_in_banner(banner.value_or(Finished{}).output);
    for (const auto& [number, name] : ptx_files(output.ptx))  // which may be another machine's
        output.headers.push_back({name, real_path(job.source.path.parent_path() / name),
                                  name.contains("/triton/language/") || name.contains("/targets/x86_64-linux/")});
    output.dependencies = {dependency_on(triton_metadata_path(job.source.path))};
    return std::move(output);
}

}  // namespace spillway
