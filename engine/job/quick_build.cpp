#include "engine/job/quick_build.hpp"

#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/python_packages.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/syntax/device_slice.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

/// As many lines as the code has, with only its conditions.
std::string emptied_lines(std::string_view code) {
    std::vector<std::string> lines;
    for (const auto line : split(code, '\n')) {
        const auto directive = trim(line).starts_with('#') ? trim(after(line, "#")) : "";
        lines.emplace_back(
            directive.starts_with("if") || directive.starts_with("el") || directive.starts_with("endif") ? line : "");
    }
    return join(lines, "\n");
}

std::vector<std::string> device_headers_for(const WordSet& words, const fs::path& torch_headers) {
    std::vector<std::string> headers{"cstdint", "cmath"};
    for (const auto& [word, header] : std::to_array<std::pair<std::string_view, std::string_view>>(
             {{"Half", "c10/util/Half.h"},
              {"BFloat16", "c10/util/BFloat16.h"},
              {"CUDA_KERNEL_ASSERT", "c10/macros/Macros.h"},
              {"C10_", "c10/macros/Macros.h"},
              {"PackedTensorAccessor", "ATen/core/TensorAccessor.h"},
              {"GenericPackedTensorAccessor", "ATen/core/TensorAccessor.h"},
              {"acc_type", "ATen/AccumulateType.h"},
              {"opmath_type", "ATen/OpMathType.h"},
              {"gpuAtomic", "ATen/cuda/Atomic.cuh"}}))
        if (const auto next = words.lower_bound(word);
            next != words.end() && next->starts_with(word) && is_file(torch_headers / header))
            headers.emplace_back(header);
    return headers;
}

}  // namespace

Result<Build> compile_quickly(CompilePool& pool, const Job& job, const Kernel& kernel, const std::stop_token& stop) {
    SPILLWAY_LET(syntax, read_kernel_syntax(job.source, job.options.include_folders, unqualified_name(kernel.name),
                                            kernel.location));
    std::vector edits = device_slice(syntax, kernel.name, KeptHeaders::cuda_and_c);
    for (SourceEdit& edit : edits) {
        const auto file = std::ranges::find(syntax.files, edit.file, &SyntaxTree::path);
        const std::string_view code = std::string_view((*file)->text()).substr(edit.begin, edit.end - edit.begin);
        edit.text = (code.starts_with("#include") && is_torch_header(trim(after(code, "include")).substr(1))
                         ? "namespace at {} namespace torch { using namespace at; }"
                         : "") +
                    emptied_lines(code);
    }
    SPILLWAY_LET(source, with_edits(job.source, edits));
    WordSet words = words_in(kernel.signature + " " + source.text);
    for (const EditedHeader& header : source.edited_headers) words.merge(words_in(header.text));
    CompileOptions options = job.options;
    options.compiler = Compiler::nvcc;
    options.pre_includes = device_headers_for(words, torch_headers_in(options).value_or(""));
    if (kernel.name.ends_with('>')) options.instance = replace_all(kernel.name, "(anonymous namespace)::", "");
    SPILLWAY_LET(build, pool.compile(source, options, stop));
    if (!build.succeeded || build.kernels.size() != 1 || build.kernels.front().name != kernel.name)
        return fail(ErrorKind::failed, first_error(build));
    return std::move(build);
}

bool is_quick_build_the_same(CompilePool& pool, const Job& job, const Build& whole, const Kernel& kernel,
                             const std::stop_token& stop) {
    const auto quick = compile_quickly(pool, job, kernel, stop);
    return quick &&
           instructions_of(quick->cubin, quick->kernels.front().symbol) == instructions_of(whole.cubin, kernel.symbol);
}

}  // namespace spillway
