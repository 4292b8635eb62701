#include "engine/syntax/tree.hpp"

#include <memory>

#include <tree_sitter/api.h>

#include "engine/base/names.hpp"

extern "C" const TSLanguage* tree_sitter_cuda();

namespace spillway {

namespace {

constexpr auto syntax_names =
    make_names<Syntax>({{Syntax::comment, "comment"},
                        {Syntax::identifier, "identifier"},
                        {Syntax::type_identifier, "type_identifier"},
                        {Syntax::number_literal, "number_literal"},
                        {Syntax::qualified_identifier, "qualified_identifier"},
                        {Syntax::template_function, "template_function"},
                        {Syntax::template_declaration, "template_declaration"},
                        {Syntax::template_instantiation, "template_instantiation"},
                        {Syntax::function_definition, "function_definition"},
                        {Syntax::function_declarator, "function_declarator"},
                        {Syntax::launch_bounds, "launch_bounds"},
                        {Syntax::parameter_declaration, "parameter_declaration"},
                        {Syntax::optional_parameter_declaration, "optional_parameter_declaration"},
                        {Syntax::declaration, "declaration"},
                        {Syntax::init_declarator, "init_declarator"},
                        {Syntax::pointer_declarator, "pointer_declarator"},
                        {Syntax::array_declarator, "array_declarator"},
                        {Syntax::reference_declarator, "reference_declarator"},
                        {Syntax::namespace_definition, "namespace_definition"},
                        {Syntax::linkage_specification, "linkage_specification"},
                        {Syntax::declaration_list, "declaration_list"},
                        {Syntax::compound_statement, "compound_statement"},
                        {Syntax::expression_statement, "expression_statement"},
                        {Syntax::for_statement, "for_statement"},
                        {Syntax::while_statement, "while_statement"},
                        {Syntax::do_statement, "do_statement"},
                        {Syntax::call_expression, "call_expression"},
                        {Syntax::kernel_call_syntax, "kernel_call_syntax"},
                        {Syntax::argument_list, "argument_list"},
                        {Syntax::initializer_list, "initializer_list"},
                        {Syntax::field_expression, "field_expression"},
                        {Syntax::subscript_expression, "subscript_expression"},
                        {Syntax::assignment_expression, "assignment_expression"},
                        {Syntax::update_expression, "update_expression"},
                        {Syntax::pointer_expression, "pointer_expression"},
                        {Syntax::binary_expression, "binary_expression"},
                        {Syntax::parenthesized_expression, "parenthesized_expression"},
                        {Syntax::cast_expression, "cast_expression"},
                        {Syntax::type_descriptor, "type_descriptor"},
                        {Syntax::preproc_def, "preproc_def"},
                        {Syntax::preproc_function_def, "preproc_function_def"},
                        {Syntax::preproc_call, "preproc_call"},
                        {Syntax::preproc_include, "preproc_include"},
                        {Syntax::error, "ERROR"},
                        {Syntax::preproc_branch, "preproc_if"},
                        {Syntax::preproc_branch, "preproc_ifdef"},
                        {Syntax::preproc_branch, "preproc_elif"},
                        {Syntax::preproc_branch, "preproc_else"}});

constexpr auto part_names = make_names<SyntaxPart>({{SyntaxPart::name, "name"},
                                                    {SyntaxPart::type, "type"},
                                                    {SyntaxPart::declarator, "declarator"},
                                                    {SyntaxPart::parameters, "parameters"},
                                                    {SyntaxPart::body, "body"},
                                                    {SyntaxPart::value, "value"},
                                                    {SyntaxPart::size, "size"},
                                                    {SyntaxPart::function, "function"},
                                                    {SyntaxPart::arguments, "arguments"},
                                                    {SyntaxPart::argument, "argument"},
                                                    {SyntaxPart::indices, "indices"},
                                                    {SyntaxPart::field, "field"},
                                                    {SyntaxPart::left, "left"},
                                                    {SyntaxPart::right, "right"},
                                                    {SyntaxPart::operation, "operator"},
                                                    {SyntaxPart::initializer, "initializer"},
                                                    {SyntaxPart::condition, "condition"},
                                                    {SyntaxPart::update, "update"},
                                                    {SyntaxPart::path, "path"}});

}  // namespace

SyntaxTree::SyntaxTree(std::filesystem::path path, std::string text) : path_(std::move(path)), text_(std::move(text)) {
    const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
    ts_parser_set_language(parser.get(), tree_sitter_cuda());
    const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree(
        ts_parser_parse_string(parser.get(), nullptr, text_.data(), static_cast<std::uint32_t>(text_.size())),
        ts_tree_delete);
    TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree.get()));
    for (std::uint32_t parent = 0;;) {
        const TSNode node = ts_tree_cursor_current_node(&cursor);
        const char* part = ts_tree_cursor_current_field_name(&cursor);
        auto index = static_cast<std::uint32_t>(nodes_.size());
        nodes_.push_back({ts_node_is_missing(node) ? Syntax::error
                          : ts_node_is_named(node) ? syntax_names.parse(ts_node_type(node)).value_or(Syntax::other)
                                                   : Syntax::token,
                          part != nullptr ? part_names.parse(part).value_or(SyntaxPart::none) : SyntaxPart::none,
                          parent, index + 1, ts_node_start_byte(node), ts_node_end_byte(node),
                          static_cast<int>(ts_node_start_point(node).row) + 1,
                          static_cast<int>(ts_node_end_point(node).row) + 1});
        if (ts_tree_cursor_goto_first_child(&cursor)) {
            parent = index;
            continue;
        }
        while (index != 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
            ts_tree_cursor_goto_parent(&cursor);
            index = nodes_[index].parent;
            nodes_[index].next = static_cast<std::uint32_t>(nodes_.size());
        }
        if (index == 0) break;
        parent = nodes_[index].parent;
    }
    ts_tree_cursor_delete(&cursor);
}

Syntax SyntaxNode::kind() const {
    return *this ? tree_->nodes_[index_].kind : Syntax::other;
}

SyntaxPart SyntaxNode::part() const {
    return *this ? tree_->nodes_[index_].part : SyntaxPart::none;
}

std::size_t SyntaxNode::begin() const {
    return *this ? tree_->nodes_[index_].begin : 0;
}

std::size_t SyntaxNode::end() const {
    return *this ? tree_->nodes_[index_].end : 0;
}

int SyntaxNode::line() const {
    return *this ? tree_->nodes_[index_].line : 0;
}

int SyntaxNode::last_line() const {
    return *this ? tree_->nodes_[index_].last_line : 0;
}

std::string_view SyntaxNode::text() const {
    return *this ? std::string_view(tree_->text_).substr(begin(), end() - begin()) : std::string_view();
}

std::string_view SyntaxNode::indent() const {
    if (!*this) return {};
    std::string_view line = std::string_view(tree_->text_).substr(0, begin());
    line.remove_prefix(line.rfind('\n') + 1);
    return line.substr(0, line.find_first_not_of(" \t"));
}

bool SyntaxNode::starts_line() const {
    const std::size_t start = begin() - indent().size();
    return *this && (start == 0 || tree_->text_[start - 1] == '\n');
}

SyntaxNode SyntaxNode::parent() const {
    return *this && index_ != 0 ? SyntaxNode(tree_, tree_->nodes_[index_].parent) : SyntaxNode();
}

SyntaxNode SyntaxNode::enclosing(Syntax wanted) const {
    SyntaxNode node = parent();
    while (node && !node.is(wanted)) node = node.parent();
    return node;
}

bool SyntaxNode::contains(SyntaxNode other) const {
    return *this && tree_ == other.tree_ && other.index_ >= index_ && other.index_ < tree_->nodes_[index_].next;
}

SyntaxNode SyntaxNode::operator[](SyntaxPart wanted) const {
    for (std::uint32_t i = index_ + 1; contains({tree_, i}); i = tree_->nodes_[i].next)
        if (tree_->nodes_[i].part == wanted) return {tree_, i};
    return {};
}

SyntaxNode SyntaxNode::operator[](Syntax wanted) const {
    for (std::uint32_t i = index_ + 1; contains({tree_, i}); i = tree_->nodes_[i].next)
        if (tree_->nodes_[i].kind == wanted) return {tree_, i};
    return {};
}

std::vector<SyntaxNode> SyntaxNode::children() const {
    std::vector<SyntaxNode> found;
    for (std::uint32_t i = index_ + 1; contains({tree_, i}); i = tree_->nodes_[i].next)
        if (const Syntax own = tree_->nodes_[i].kind; own != Syntax::token && own != Syntax::comment)
            found.emplace_back(tree_, i);
    return found;
}

std::vector<SyntaxNode> SyntaxNode::all(Syntax wanted) const {
    std::vector<SyntaxNode> found;
    for (std::uint32_t i = index_; contains({tree_, i}); ++i)
        if (tree_->nodes_[i].kind == wanted) found.emplace_back(tree_, i);
    return found;
}

std::vector<SyntaxNode> SyntaxNode::mentions(std::string_view word) const {
    std::vector<SyntaxNode> found;
    for (std::uint32_t i = index_; contains({tree_, i}); ++i)
        if (tree_->nodes_[i].next == i + 1 && SyntaxNode(tree_, i).text() == word) found.emplace_back(tree_, i);
    return found;
}

}  // namespace spillway
