#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

/// A CUDA file's syntax tree, from tree-sitter. Macros are not expanded, and every branch of an #if is there.
namespace spillway {

/// The grammar's names, for the nodes that Spillway looks at.
enum class Syntax : std::uint8_t {
    other,
    token,  // a keyword or punctuation
    error,
    comment,
    identifier,
    type_identifier,
    number_literal,
    qualified_identifier,
    template_function,
    template_declaration,
    template_instantiation,
    function_definition,
    function_declarator,
    launch_bounds,
    parameter_declaration,
    optional_parameter_declaration,
    declaration,
    init_declarator,
    pointer_declarator,
    array_declarator,
    reference_declarator,
    namespace_definition,
    linkage_specification,
    declaration_list,
    compound_statement,
    expression_statement,
    for_statement,
    while_statement,
    do_statement,
    call_expression,
    kernel_call_syntax,
    argument_list,
    initializer_list,
    field_expression,
    subscript_expression,
    assignment_expression,
    update_expression,
    pointer_expression,
    binary_expression,
    parenthesized_expression,
    cast_expression,
    type_descriptor,
    preproc_def,
    preproc_function_def,
    preproc_call,
    preproc_include,
    preproc_branch,  // #if, #ifdef, #elif or #else
};

/// What a node is to its parent.
enum class SyntaxPart : std::uint8_t {
    none,
    name,
    type,
    declarator,
    parameters,
    body,
    value,
    size,
    function,
    arguments,
    argument,
    indices,
    field,
    left,
    right,
    operation,
    initializer,
    condition,
    update,
    path,
};

class SyntaxTree;

/// A handle that lives as long as its tree. A null one answers every question with nothing.
class SyntaxNode {
public:
    SyntaxNode() = default;
    SyntaxNode(const SyntaxTree* tree, std::uint32_t index) : tree_(tree), index_(index) {}

    explicit operator bool() const { return tree_ != nullptr; }
    bool operator==(const SyntaxNode&) const = default;

    [[nodiscard]] const SyntaxTree& file() const { return *tree_; }
    [[nodiscard]] Syntax kind() const;
    [[nodiscard]] bool is(Syntax wanted) const { return tree_ != nullptr && kind() == wanted; }
    [[nodiscard]] SyntaxPart part() const;
    [[nodiscard]] std::string_view text() const;
    [[nodiscard]] std::size_t begin() const;
    [[nodiscard]] std::size_t end() const;
    [[nodiscard]] int line() const;
    [[nodiscard]] int last_line() const;
    /// The blanks at the start of its first line.
    [[nodiscard]] std::string_view indent() const;
    [[nodiscard]] bool starts_line() const;

    [[nodiscard]] SyntaxNode parent() const;
    [[nodiscard]] SyntaxNode enclosing(Syntax wanted) const;
    [[nodiscard]] bool contains(SyntaxNode other) const;
    /// Its first child that is this part of it, or of this kind.
    [[nodiscard]] SyntaxNode operator[](SyntaxPart wanted) const;
    [[nodiscard]] SyntaxNode operator[](Syntax wanted) const;
    /// Without tokens and comments.
    [[nodiscard]] std::vector<SyntaxNode> children() const;
    /// Itself and all that is in it of this kind, in the order of the text.
    [[nodiscard]] std::vector<SyntaxNode> all(Syntax wanted) const;
    /// The leaves in it with this text.
    [[nodiscard]] std::vector<SyntaxNode> mentions(std::string_view word) const;
    [[nodiscard]] bool has_word(std::string_view word) const { return !mentions(word).empty(); }

private:
    const SyntaxTree* tree_ = nullptr;
    std::uint32_t index_ = 0;
};

class SyntaxTree {
public:
    SyntaxTree(std::filesystem::path path, std::string text);
    SyntaxTree(const SyntaxTree&) = delete;
    SyntaxTree& operator=(const SyntaxTree&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] SyntaxNode root() const { return {this, 0}; }

private:
    friend class SyntaxNode;

    struct Node {
        Syntax kind = Syntax::other;
        SyntaxPart part = SyntaxPart::none;
        std::uint32_t parent = 0;
        std::uint32_t next = 0;  // the first node that is not inside this one
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        int line = 0;
        int last_line = 0;
    };

    std::filesystem::path path_;
    std::string text_;
    std::vector<Node> nodes_;  // each before those inside it
};

}  // namespace spillway
