#include "engine/job/whole_file.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

/// The two compilers define other macros, and all of those have names that C++ reserves.
bool may_differ_under_nvcc(std::string_view text) {
    const auto is_compilers_own = [](const Token& token) {
        return token.text.starts_with('_') && token.text != "__CUDA_ARCH__" && token.text != "__CUDACC__" &&
               token.text != "__cplusplus";
    };
    return std::ranges::any_of(tokenize(text), [&](const Token& token) {
        const auto directive = token.kind == TokenKind::directive ? trim(token.text.substr(1)) : "";
        return (directive.starts_with("if") || directive.starts_with("elif")) &&
               std::ranges::any_of(tokenize(directive), is_compilers_own);
    });
}

}  // namespace

Result<Build> compile_whole_file(CompilePool& pool, const Job& job, const std::stop_token& stop) {
    SPILLWAY_LET(quick, compile_job(pool, job, stop));
    if (job.options.compiler != Compiler::automatic || quick.compiler != Compiler::nvrtc || !quick.succeeded ||
        pool.toolchain().nvcc.empty())
        return std::move(quick);
    const auto differs = [&](const Header& header) {
        return may_differ_under_nvcc(header_text(job.source, header.path).value_or(""));
    };
    if (!may_differ_under_nvcc(job.source.text) &&
        std::ranges::none_of(local_headers(job.source, job.options.include_folders), differs))
        return std::move(quick);
    Job with_nvcc = job;
    with_nvcc.options.compiler = Compiler::nvcc;
    auto full = compile_job(pool, with_nvcc, stop);
    const auto is_hidden = [&](const Kernel& kernel) {
        return !std::ranges::contains(quick.kernels, kernel.name, &Kernel::name);
    };
    return full && std::ranges::any_of(full->kernels, is_hidden) ? std::move(*full) : std::move(quick);
}

}  // namespace spillway
