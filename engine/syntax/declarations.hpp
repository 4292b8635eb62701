#pragma once

#include <set>

#include "engine/syntax/tree.hpp"

/// What names mean, as far as one syntax tree tells.
namespace spillway {

using WordSet = std::set<std::string, std::less<>>;

/// The identifier that a declaration, a declarator or a function's definition declares, without its scope or template
/// arguments. Also the name in a call's `function`. Null if there is none.
[[nodiscard]] SyntaxNode name_of(SyntaxNode node);

/// Of a function's definition or prototype.
[[nodiscard]] SyntaxNode parameter_list_of(SyntaxNode function);
[[nodiscard]] std::vector<SyntaxNode> parameters_of(SyntaxNode function);

/// The definition or declaration together with its `template <...>` and `extern "C"`.
[[nodiscard]] SyntaxNode with_prefixes(SyntaxNode node);

/// The name in the nearest declaration that a use of an identifier sees in its file. Null if there is none.
[[nodiscard]] SyntaxNode declaration_of(SyntaxNode use);

/// The `declaration` or parameter that holds a declared name.
[[nodiscard]] SyntaxNode statement_declaring(SyntaxNode name);

/// What a declared name is initialized with: an expression, an `argument_list` or an `initializer_list`.
[[nodiscard]] SyntaxNode initializer_of(SyntaxNode name);

/// The identifiers that stand for a declared name, itself not among them.
[[nodiscard]] std::vector<SyntaxNode> uses_of(SyntaxNode name);

/// Whether this use assigns to the variable, or to a member or an element of it, or takes such an address.
[[nodiscard]] bool is_written(SyntaxNode use);

/// Whether it assigns, increments or decrements anything.
[[nodiscard]] bool has_assignment(SyntaxNode expression);

/// Without the parentheses and casts around it.
[[nodiscard]] SyntaxNode without_casts(SyntaxNode expression);

/// Its text, in parentheses unless it is a name, a number, a member, an element or a call.
[[nodiscard]] std::string as_operand(SyntaxNode expression);

/// The for, while and do statements in it.
[[nodiscard]] std::vector<SyntaxNode> loops_in(SyntaxNode node);

/// The `#pragma unroll` just before the loop; null if there is none.
[[nodiscard]] SyntaxNode unroll_pragma_of(SyntaxNode loop);

/// Its identifiers and keywords, with those in its directives.
[[nodiscard]] WordSet words_in(std::string_view code);

}  // namespace spillway
