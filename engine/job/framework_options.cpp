#include "engine/job/framework_options.hpp"

#include "engine/base/text.hpp"
#include "engine/compile/nvcc_arguments.hpp"
#include "engine/compile/python_packages.hpp"
#include "engine/syntax/python_source.hpp"

namespace spillway {
namespace {

bool includes_torch(std::string_view text) {
    return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
        const auto name = trim(after(line, "include"));
        return trim(line).starts_with('#') && !name.empty() && is_torch_header(name.substr(1));
    });
}

CompileOptions script_options(const Source& source) {
    const fs::path folder = source.path.parent_path();
    const PythonBuild build = python_build_of(source.text);
    CompileOptions options;
    if (build.compiler == PythonCompiler::cupy) {
        options.compiler = std::ranges::contains(build.flags, "nvcc") ? Compiler::nvcc : Compiler::nvrtc;
        options.flags = {"--ftz=true"};
        if (const auto cupy = find_python_package("cupy", folder)) options.system_folders = {*cupy / "_core/include"};
    }
    if (build.compiler == PythonCompiler::pycuda) options.compiler = Compiler::nvcc;
    if (build.compiler == PythonCompiler::load_inline)
        options.pre_includes = {"torch/types.h", "cuda.h", "cuda_runtime.h"};
    // A flag that Spillway refuses to pass on is left out, and a check then does not judge the script.
    for (const std::string& flag : build.flags) std::ignore = add_flag(options, flag, folder);
    return options;
}

}  // namespace

CompileOptions framework_options(const Source& source, const CompileOptions& own) {
    CompileOptions script = is_python(source.path) ? script_options(source) : CompileOptions{};
    if (script.pre_includes.empty() && !source.text.contains("include")) return script;
    const auto torch = torch_headers_in(own) ? std::nullopt : find_python_package("torch", source.path.parent_path());
    const auto is_in_header = [&](const Header& header) {
        return includes_torch(header_text(source, header.path).value_or(""));
    };
    if (!torch || (script.pre_includes.empty() && !includes_torch(source.text) &&
                   std::ranges::none_of(local_headers(source, own.include_folders), is_in_header)))
        return script;
    CompileOptions options = torch_options(*torch);
    add_options(options, script);
    return options;
}

}  // namespace spillway
