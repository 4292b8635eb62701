#include "engine/syntax/line_variables.hpp"

#include "engine/base/text.hpp"
#include "engine/syntax/constants.hpp"

namespace spillway {

namespace {

/// The identifier that an element, a member or an address starts from.
SyntaxNode base_identifier(SyntaxNode expression) {
    for (expression = without_casts(expression); expression && !expression.is(Syntax::identifier);)
        expression = without_casts(
            expression[expression.is(Syntax::binary_expression) ? SyntaxPart::left : SyntaxPart::argument]);
    return expression;
}

std::optional<std::int64_t> number_bytes(std::string_view type) {
    if (type.contains('<')) return std::nullopt;
    for (const auto& [word, bytes] : std::to_array<std::pair<std::string_view, int>>({{"double", 8},
                                                                                      {"long", 8},
                                                                                      {"size_t", 8},
                                                                                      {"int64_t", 8},
                                                                                      {"uint64_t", 8},
                                                                                      {"char", 1},
                                                                                      {"bool", 1},
                                                                                      {"int8_t", 1},
                                                                                      {"uint8_t", 1},
                                                                                      {"short", 2},
                                                                                      {"int16_t", 2},
                                                                                      {"uint16_t", 2},
                                                                                      {"float", 4},
                                                                                      {"int", 4},
                                                                                      {"unsigned", 4},
                                                                                      {"int32_t", 4},
                                                                                      {"uint32_t", 4}}))
        if (words_in(type).contains(word)) return bytes;
    return std::nullopt;
}

}  // namespace

LineVariables::LineVariables(const KernelSyntax& kernel) : kernel_(kernel) {
    using enum Syntax;
    for (const SyntaxNode function : kernel.functions())
        for (const Syntax kind : {init_declarator, assignment_expression, call_expression, subscript_expression})
            for (const SyntaxNode node : function.all(kind))
                for (int line = node.line(); line <= node.last_line(); ++line)
                    nodes_.emplace(Line{kernel.location_of(node).header, line}, node);
}

std::vector<SyntaxNode> LineVariables::nodes_at(const Location& location, Syntax kind) const {
    std::vector<SyntaxNode> found;
    for (auto [entry, end] = nodes_.equal_range({location.header, location.line()}); entry != end; ++entry)
        if (entry->second.is(kind)) found.push_back(entry->second);
    return found;
}

SyntaxNode LineVariables::object_of(std::span<const Location> calls) const {
    for (; !calls.empty(); calls = calls.subspan(1))
        for (const SyntaxNode call : nodes_at(calls.front(), Syntax::call_expression))
            if (call[SyntaxPart::function].is(Syntax::field_expression))
                return variable_of(call[SyntaxPart::function], calls.subspan(1));
    return {};
}

SyntaxNode LineVariables::passed_first_at(std::span<const Location> origin) const {
    const std::vector calls = nodes_at(origin.front(), Syntax::call_expression);
    if (calls.empty() || !calls.front().parent().is(Syntax::expression_statement)) return {};
    const SyntaxNode function = calls.front()[SyntaxPart::function];
    const std::vector arguments = calls.front()[SyntaxPart::arguments].children();
    const SyntaxNode variable = variable_of(
        function.is(Syntax::field_expression) || arguments.empty() ? function : arguments.front(), origin.subspan(1));
    return variable.parent().is(Syntax::array_declarator) || !most_registers_of(variable) ? variable : SyntaxNode();
}

SyntaxNode LineVariables::shared_array_at(std::span<const Location> origin) const {
    SyntaxNode found;
    for (const SyntaxNode element :
         origin.empty() ? std::vector<SyntaxNode>() : nodes_at(origin.front(), Syntax::subscript_expression))
        if (const SyntaxNode array = variable_of(element, origin.subspan(1), true)) {
            if (found && found != array) return {};
            found = array;
        }
    return found;
}

std::optional<std::int64_t> LineVariables::most_registers_of(SyntaxNode variable) const {
    constexpr int pointer_registers = 2;
    if (variable.parent().is(Syntax::pointer_declarator)) return pointer_registers;
    const auto element = number_bytes(statement_declaring(variable)[SyntaxPart::type].text());
    const auto bytes = bytes_of(variable);
    return bytes && element ? std::optional(*bytes / std::min<std::int64_t>(*element, 4)) : std::nullopt;
}

SyntaxNode LineVariables::variable_of(SyntaxNode expression, std::span<const Location> calls, bool is_shared) const {
    const SyntaxNode use = base_identifier(expression);
    const SyntaxNode name = declaration_of(use);
    const SyntaxNode statement = statement_declaring(name);
    const SyntaxNode function = name.enclosing(Syntax::function_definition);
    if (use && !name && !is_shared) return object_of(calls);
    if (statement.has_word("__shared__")) return is_shared ? name : SyntaxNode();
    if (!function || statement.has_word("static")) return {};
    const SyntaxNode declarator = name.parent();
    const bool is_parameter = !statement.is(Syntax::declaration);
    const bool is_pointer =
        declarator.is(Syntax::pointer_declarator) || (is_parameter && declarator.is(Syntax::array_declarator));
    if (!declarator.is(Syntax::reference_declarator) && !(is_pointer && use != without_casts(expression)) &&
        !(is_pointer && use.parent().is(Syntax::argument_list)))
        return is_shared ? SyntaxNode() : name;
    if (!is_parameter || calls.empty()) return {};
    const std::vector parameters = parameters_of(function);
    const auto position = static_cast<std::size_t>(std::ranges::find(parameters, statement) - parameters.begin());
    for (const SyntaxNode call : nodes_at(calls.front(), Syntax::call_expression))
        if (const std::vector arguments = call[SyntaxPart::arguments].children();
            name_of(call[SyntaxPart::function]).text() == name_of(function).text() && position < arguments.size())
            return variable_of(arguments[position], calls.subspan(1), is_shared);
    return {};
}

SyntaxNode LineVariables::assigned_at(std::span<const Location> origin, bool is_load) const {
    const auto is_in_loop_head = [](SyntaxNode node) {
        const SyntaxNode loop = node.enclosing(Syntax::for_statement);
        return loop && !loop[SyntaxPart::body].contains(node);
    };
    for (; !origin.empty(); origin = origin.subspan(1)) {
        for (const Syntax kind : {Syntax::assignment_expression, Syntax::init_declarator}) {
            std::vector nodes = nodes_at(origin.front(), kind);
            std::erase_if(nodes, is_in_loop_head);
            if (nodes.empty()) continue;
            const SyntaxNode node = nodes.front();
            const bool is_declaration = kind == Syntax::init_declarator;
            const SyntaxNode value = without_casts(node[is_declaration ? SyntaxPart::value : SyntaxPart::right]);
            const bool calculates = value.is(Syntax::binary_expression) ||
                                    value[SyntaxPart::arguments].children().size() > 1 ||
                                    (!is_declaration && node[SyntaxPart::operation].text() != "=");
            const auto variable = [&](SyntaxNode each) {
                return is_declaration ? name_of(each) : variable_of(each[SyntaxPart::left], origin.subspan(1));
            };
            const bool is_one =
                std::ranges::all_of(nodes, [&](SyntaxNode each) { return variable(each) == variable(node); });
            return is_one && !(is_load && calculates) ? variable(node) : SyntaxNode();
        }
        if (const SyntaxNode passed = passed_first_at(origin)) return passed;
    }
    return {};
}

std::vector<IndexedElement> LineVariables::indexed_at(std::span<const Location> origin) const {
    Constants constants(kernel_);
    std::vector<IndexedElement> found;
    for (const SyntaxNode element :
         origin.empty() ? std::vector<SyntaxNode>() : nodes_at(origin.front(), Syntax::subscript_expression)) {
        const std::vector indices = element[SyntaxPart::indices].children();
        const SyntaxNode array = variable_of(element, origin.subspan(1));
        if (array && !array.parent().is(Syntax::pointer_declarator) && indices.size() == 1 &&
            !constants.value_of(indices.front()))
            found.emplace_back(array, std::string(indices.front().text()));
    }
    return found;
}

std::optional<std::int64_t> LineVariables::bytes_of(SyntaxNode array) const {
    Constants constants(kernel_);
    auto bytes = number_bytes(statement_declaring(array)[SyntaxPart::type].text());
    SyntaxNode declarator = array.parent();
    for (; bytes && declarator.is(Syntax::array_declarator); declarator = declarator.parent())
        bytes = constants.value_of(declarator[SyntaxPart::size]).transform([&](std::int64_t size) {
            return size * *bytes;
        });
    return declarator.is(Syntax::pointer_declarator) ? std::nullopt : bytes;
}

}  // namespace spillway
