#pragma once

#include <map>

#include "engine/device/launch_config.hpp"
#include "engine/syntax/kernel_syntax.hpp"

namespace spillway {

/// Works out the whole numbers that a kernel's files fix: literals, macros with one definition, and variables that are
/// initialized and never changed.
class Constants {
public:
    explicit Constants(const KernelSyntax& kernel) : kernel_(kernel) {}

    /// From now on, the macro or variable with this defining name has that value.
    void assume(SyntaxNode name, std::int64_t value) { assumed_ = {name, value}; }

    [[nodiscard]] std::optional<std::int64_t> value_of(SyntaxNode expression) { return value_of(expression, 0); }

    /// Of an integer or a dim3.
    [[nodiscard]] std::optional<Dim3> sizes_of(SyntaxNode expression);

    /// The expressions for x, y and z, as many as are given. Empty for a dim3 whose parts cannot be told.
    [[nodiscard]] std::vector<SyntaxNode> axes_of(SyntaxNode expression);

    /// The name in the macro's definition or the variable's declaration. Null if there is not exactly one.
    [[nodiscard]] SyntaxNode definition_of(SyntaxNode use) const;

    /// What the macro or variable with this defining name always stands for. Null if that can change.
    [[nodiscard]] SyntaxNode expression_of(SyntaxNode name);

    /// The defining names of the macros and variables in the expression, and in their expressions, and so on.
    [[nodiscard]] std::vector<SyntaxNode> inputs_of(SyntaxNode expression);

private:
    [[nodiscard]] std::optional<std::int64_t> value_of(SyntaxNode expression, int depth);

    const KernelSyntax& kernel_;
    std::pair<SyntaxNode, std::int64_t> assumed_;
    std::map<std::string, SyntaxTree, std::less<>> macro_trees_;
};

/// Whether the expression is certainly an integer, or certainly a dim3.
enum class SizeType { unknown, integer, dim3 };
[[nodiscard]] SizeType size_type_of(SyntaxNode expression, Constants& constants);

}  // namespace spillway
