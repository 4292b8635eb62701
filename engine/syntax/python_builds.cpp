#include "engine/syntax/python_builds.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

struct PythonParameter {
    std::string_view name;
    std::size_t position = 0;
};

struct CompilingCall {
    std::string_view opening;
    PythonCompiler compiler = PythonCompiler::unknown;
    PythonParameter source;
    PythonParameter options;
};

constexpr auto compiling_calls = std::to_array<CompilingCall>({
    {"RawKernel(", PythonCompiler::cupy, {"code", 0}, {"options", 2}},
    {"RawModule(", PythonCompiler::cupy, {"code", 0}, {"options", 2}},
    {"load_inline(", PythonCompiler::load_inline, {"cuda_sources", 2}, {"extra_cuda_cflags", 6}},
    {"SourceModule(", PythonCompiler::pycuda, {"source", 0}, {"options", 2}},
});

/// Empty if it is not given.
std::string_view argument_for(const std::vector<std::string_view>& arguments, const PythonParameter& parameter) {
    for (const auto& [position, argument] : std::views::enumerate(arguments)) {
        const bool is_named = argument.contains('=') && is_identifier(trim(before(argument, "=")));
        if (is_named && trim(before(argument, "=")) == parameter.name) return trim(after(argument, "="));
        if (!is_named && std::cmp_equal(position, parameter.position)) return argument;
    }
    return {};
}

bool is_only_strings(std::string_view expression) {
    return expression.find_first_not_of("\"()[],+ \t") == std::string_view::npos;
}

bool is_known_source(const PythonStatements& statements, std::string_view argument,
                     const std::set<std::size_t>& cuda_strings) {
    if (argument.starts_with('['))
        return std::ranges::all_of(statements.items_at(statements.offset_of(argument)), [&](std::string_view item) {
            return !item.starts_with('[') && is_known_source(statements, item, cuda_strings);
        });
    const std::string_view value = statements.value_of(argument);
    // The values that are filled in are looked at where the strings are laid out.
    const std::string_view text = before(before(value, "%"), ".format(");
    return is_only_strings(text) && !value.substr(text.size()).contains('+') &&
           std::ranges::all_of(statements.strings_in(text),
                               [&](const PythonString& string) { return cuda_strings.contains(string.start); });
}

}  // namespace

ScriptBuild script_build_of(std::string_view script, const PythonStatements& statements,
                            const std::set<std::size_t>& cuda_strings) {
    ScriptBuild found;
    for (const CompilingCall& call : compiling_calls)
        for (std::size_t at = 0; (at = statements.code().find(call.opening, at)) != std::string::npos; ++at) {
            const std::vector arguments = statements.items_at(at + call.opening.size() - 1);
            const auto doubt = [&](const char* what) {
                found.doubts.insert(fmt("The script computes the {} of the call on line {}.", what,
                                        std::ranges::count(script.substr(0, at), '\n') + 1));
            };
            const std::string_view source = argument_for(arguments, call.source);
            if (std::ranges::any_of(arguments, [](std::string_view argument) { return argument.starts_with('*'); }))
                doubt("arguments");
            if (source.empty()) continue;
            if (!is_known_source(statements, source, cuda_strings)) doubt("source");
            PythonBuild build{call.compiler};
            for (const PythonParameter& parameter : {call.options, PythonParameter{"backend", 3}}) {
                const std::string_view value = statements.value_of(argument_for(arguments, parameter));
                if (value.empty() || value == "None" ||
                    (parameter.name == "backend" && call.compiler != PythonCompiler::cupy))
                    continue;
                const std::vector strings = statements.strings_in(value);
                if (!is_only_strings(value) || value.contains('+') ||
                    std::ranges::any_of(strings, &PythonString::is_formatted)) {
                    doubt("options");
                    continue;
                }
                for (const PythonString& string : strings)
                    if (const auto flag = script.substr(string.begin, string.end - string.begin);
                        flag.starts_with('-') || flag == "nvcc")
                        build.flags.emplace_back(before(flag, "\n"));
                    else if (flag != "nvrtc")
                        found.doubts.insert(
                            "An option has its value in a string of its own, which Spillway does not read.");
            }
            if (found.calls++ == 0) found.build = build;
            if (build.compiler != found.build.compiler || build.flags != found.build.flags)
                found.doubts.insert(
                    "The script compiles its strings with different options, and Spillway uses those of the first "
                    "call.");
        }
    if (found.calls == 0)
        found.doubts.insert(
            "The script has no call of RawKernel, RawModule, load_inline or SourceModule that shows its options.");
    return found;
}

}  // namespace spillway
