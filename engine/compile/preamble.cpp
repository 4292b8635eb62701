#include "engine/compile/preamble.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

constexpr auto slow_headers = std::to_array<std::string_view>(
    {"cooperative_groups", "cuda/", "cub/", "thrust/", "cutlass/", "cute/", "cuda_pipeline", "cuda_awbarrier"});

std::string_view keyword_of(std::string_view directive) {
    const std::string_view rest = trim(directive.substr(1));
    return {rest.begin(), std::ranges::find_if_not(rest, is_identifier_char)};
}

bool includes_slow_header(std::string_view text) {
    return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
        const auto operand = after(line, "include");
        return std::ranges::any_of(slow_headers, [&](std::string_view name) { return operand.contains(name); });
    });
}

}  // namespace

std::optional<Preamble> preamble_of(std::string_view text) {
    std::optional<Preamble> preamble;
    std::string directives;
    int depth = 0;
    bool is_open = false;  // an include has been seen since the last blank line
    for (const Token& token : tokenize(text)) {
        if (token.kind != TokenKind::directive) break;
        const std::string_view keyword = keyword_of(token.text);
        directives += fmt("{} {}\n", token.line, token.text);
        if (keyword.starts_with("if")) ++depth;
        if (keyword == "endif") --depth;
        if (keyword == "include") is_open = true;
        if (depth != 0 || !is_open) continue;
        preamble = {directives, token.line + static_cast<int>(std::ranges::count(token.text, '\n'))};
        const std::size_t end = token.text.data() + token.text.size() - text.data();
        if (!text.substr(end).starts_with("\n\n") || token.text.contains("/*")) continue;
        preamble->blank_line = end + 1;
        is_open = false;
    }
    return preamble;
}

std::string precompiled_identity(const CompileJob& job) {
    if (job.options.compiler == Compiler::nvcc || job.options.compiler == Compiler::ptxas ||
        !job.source.text.contains("include") || !job.source.edited_headers.empty() || !job.options.pre_includes.empty())
        return {};
    const auto preamble = preamble_of(job.source.text);
    if (!preamble) return {};
    const auto is_slow = [&](const Header& header) {
        return header.line <= preamble->last_line && includes_slow_header(read_file(header.path).value_or(""));
    };
    if (!includes_slow_header(preamble->directives) &&
        std::ranges::none_of(local_headers(job.source, job.options.include_folders), is_slow))
        return {};

    CompileOptions uncapped = job.options;
    uncapped.cap.reset();
    std::vector<std::string> parts = code_flags(uncapped, Compiler::nvrtc);
    parts.insert(parts.end(), {preamble->directives, job.source.path, job.toolchain.nvrtc, uncapped.arch.name()});
    for (const Define& define : uncapped.defines) parts.push_back(define.name + "=" + define.value);
    parts.insert(parts.end(), uncapped.include_folders.begin(), uncapped.include_folders.end());
    parts.insert(parts.end(), uncapped.system_folders.begin(), uncapped.system_folders.end());
    return join(parts, "\n");
}

}  // namespace spillway
