#include "engine/compile/limits.hpp"

#include <algorithm>

#include <sys/resource.h>

#include "engine/base/text.hpp"
#include "engine/ptx/header.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

constexpr std::size_t max_ptx_bytes = std::size_t{64} << 20U;
constexpr rlim_t max_memory_bytes = rlim_t{4} << 30U;

/// Ours, unless `ulimit` has set a lower one.
rlim_t memory_limit() {
    rlimit data{};
    rlimit all{};
    getrlimit(RLIMIT_DATA, &data);
    getrlimit(RLIMIT_AS, &all);
    return std::min({data.rlim_cur, all.rlim_cur, max_memory_bytes});
}

}  // namespace

std::size_t max_source_bytes(const std::filesystem::path& path) {
    return lower_case(path.extension().native()) == ".ptx" ? max_ptx_bytes : max_text_bytes;
}

Result<> check_source_size(std::string_view text) {
    if (is_ptx(text)) return check_ptx_size(text);
    if (text.size() <= max_text_bytes) return {};
    return bad_input(fmt("The source is {}, over the limit of {}. Move what the kernel does not need out of it.",
                         format_bytes(text.size()), format_bytes(max_text_bytes)));
}

Result<> check_ptx_size(std::string_view ptx) {
    if (ptx.size() <= max_ptx_bytes) return {};
    return bad_input(fmt("The PTX is {}, over the limit of {}. Unroll less, or fill large arrays from a .npy file.",
                         format_bytes(ptx.size()), format_bytes(max_ptx_bytes)));
}

void limit_compiler_memory() {
    rlimit limit{};
    getrlimit(RLIMIT_DATA, &limit);
    limit.rlim_cur = memory_limit();
    setrlimit(RLIMIT_DATA, &limit);
}

std::optional<Error> memory_refusal(std::string_view log) {
    const auto says_so = [](std::string_view line) {
        if (line.starts_with(' ') && !line.contains("what():")) return false;  // a quote from the source
        return line.ends_with("error: out of memory") || line.contains("ERROR: out of memory") ||
               line.contains("out of memory allocating") || line.contains("virtual memory exhausted") ||
               line.contains("Memory allocation failure") || line.contains("std::bad_alloc") ||
               line.contains("NVRTC_ERROR_OUT_OF_MEMORY");
    };
    if (std::ranges::none_of(split(log, '\n'), says_so)) return std::nullopt;
    const rlim_t limit = memory_limit();
    return Error{
        ErrorKind::bad_input,
        fmt("The compiler ran out of memory at its limit of {}{}. Look for runaway templates, macros or unrolling.",
            format_bytes(limit), limit < max_memory_bytes ? ", which ulimit has set" : "")};
}

}  // namespace spillway
