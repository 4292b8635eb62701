#pragma once

#include <map>

#include "engine/rewrite/draft.hpp"
#include "engine/rewrite/thread_use.hpp"

namespace spillway {

/// One branch of a wrapper.
struct CodePath {
    std::vector<std::string> tests;                // none for the general path
    std::vector<std::string> assumptions;          // that follow from them, and that the compiler would not see
    std::map<std::string, std::string> arguments;  // in place of a parameter or a built-in variable
    std::optional<std::uint32_t> block_x;          // set if each thread does the work of consecutive ones
    std::optional<std::uint32_t> last_block;       // of the original grid, if a coarsened path never passes it

    bool operator==(const CodePath&) const = default;
};

/// A fast path for each recorded launch that differs in what the draft makes constant, and then the general path.
[[nodiscard]] std::vector<CodePath> code_paths(const PatchDraft& draft, const KernelSyntax& kernel,
                                               const ObservedLaunches& observed);

/// "dim3(x)" or "dim3(x, blockIdx.y)": the built-in variable, as far as the kernel reads it, with another x.
[[nodiscard]] std::string with_other_x(const KernelSyntax& kernel, const std::string& variable, const std::string& x);

/// "const float*" for a parameter that is declared with one *. Empty for any other.
[[nodiscard]] std::string pointer_type_of(SyntaxNode parameter);

}  // namespace spillway
