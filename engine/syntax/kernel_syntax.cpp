#include "engine/syntax/kernel_syntax.hpp"

#include "engine/base/text.hpp"

namespace spillway {

namespace {

WordSet head_words(SyntaxNode function, const std::vector<SyntaxNode>& macros) {
    // The grammar leaves a macro before the type out of the definition, but it is mostly on the same line.
    const std::string_view text = function.file().text();
    const std::size_t begin = text.rfind('\n', function.begin()) + 1;
    return with_macros(words_in(text.substr(begin, std::max(function[SyntaxPart::body].begin(), begin) - begin)),
                       macros);
}

std::vector<SyntaxNode> all_in(const KernelSyntax& kernel, Syntax kind) {
    std::vector<SyntaxNode> found;
    for (const auto& file : kernel.files) std::ranges::copy(file->root().all(kind), std::back_inserter(found));
    return found;
}

void find_callees(KernelSyntax& kernel) {
    std::vector waiting = all_in(kernel, Syntax::function_definition);
    std::erase_if(waiting, [&](SyntaxNode function) { return !runs_on_device(function, kernel.macros); });
    // Operators, constructors and member functions are called in ways that only types would tell.
    const auto is_called = [&](SyntaxNode function) {
        const std::string_view name = name_of(function).text();
        return name.empty() || kernel.own_words.contains(name) || kernel.callee_words.contains(name);
    };
    for (auto next = std::ranges::find_if(waiting, is_called); next != waiting.end();
         next = std::ranges::find_if(waiting, is_called)) {
        kernel.callees.push_back(*next);
        kernel.callee_words.merge(with_macros(words_in(next->text()), kernel.macros));
        waiting.erase(next);
    }
}

void find_uses(KernelSyntax& kernel) {
    const std::string_view name = kernel.name().text();
    for (const auto& file : kernel.files)
        for (const SyntaxNode use : file->root().mentions(name)) {
            const SyntaxNode call = use.enclosing(Syntax::call_expression);
            const SyntaxNode declaration = use.enclosing(Syntax::declaration);
            const std::vector sizes = call[Syntax::kernel_call_syntax].children();
            if (name_of(call[SyntaxPart::function]) == use && sizes.size() >= 2 && call.all(Syntax::error).empty())
                kernel.sites.emplace_back(call, sizes[0], sizes[1], sizes.size() > 2 ? sizes[2] : SyntaxNode());
            else if (name_of(declaration) == use && declaration.has_word("__global__"))
                kernel.prototypes.push_back(declaration);
            else if (use != kernel.name() && (use.is(Syntax::identifier) || use.is(Syntax::type_identifier)) &&
                     !declaration_of(use).enclosing(Syntax::function_definition))
                kernel.has_other_uses = true;
        }
    kernel.has_other_uses |=
        std::ranges::any_of(kernel.macros, [&](SyntaxNode macro) { return words_in(macro.text()).contains(name); });
}

}  // namespace

std::vector<SyntaxNode> KernelSyntax::template_parameters() const {
    const SyntaxNode outer = definition.parent();
    return outer.is(Syntax::template_declaration) ? outer[SyntaxPart::parameters].children()
                                                  : std::vector<SyntaxNode>();
}

std::vector<SyntaxNode> KernelSyntax::functions() const {
    std::vector all = callees;
    all.insert(all.begin(), definition);
    return all;
}

bool KernelSyntax::uses(std::initializer_list<std::string_view> prefixes) const {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
        return std::ranges::any_of(std::array{&own_words, &callee_words}, [&](const WordSet* words) {
            const auto found = words->lower_bound(prefix);
            return found != words->end() && found->starts_with(prefix);
        });
    });
}

Location KernelSyntax::location_of(SyntaxNode node) const {
    if (&node.file() == files.front().get()) return {node.line()};
    return {.header = node.file().path(), .header_line = node.line()};
}

WordSet with_macros(WordSet words, const std::vector<SyntaxNode>& macros) {
    for (std::size_t known = 0; std::exchange(known, words.size()) != words.size();)
        for (const SyntaxNode macro : macros)
            if (words.contains(macro[SyntaxPart::name].text())) words.merge(words_in(macro.text()));
    return words;
}

bool runs_on_device(SyntaxNode function, const std::vector<SyntaxNode>& macros) {
    const WordSet head = head_words(function, macros);
    const bool has_on_earlier_line = with_prefixes(function).has_word("__device__");
    return !head.contains("__global__") &&
           (head.contains("__device__") || head.contains("constexpr") ||
            (has_on_earlier_line && !function[SyntaxPart::body].has_word("__device__")));
}

Result<KernelSyntax> read_kernel_syntax(const Source& source, const std::vector<fs::path>& include_folders,
                                        std::string_view name, const Location& location) {
    KernelSyntax kernel{{std::make_shared<const SyntaxTree>(source.path, source.text)}};
    for (const Header& header : local_headers(source, include_folders))
        if (const auto text = header_text(source, header.path); text && !is_same_file(header.path, source.path))
            kernel.files.push_back(std::make_shared<const SyntaxTree>(real_path(header.path), *text));
    kernel.macros = all_in(kernel, Syntax::preproc_def);
    std::ranges::copy(all_in(kernel, Syntax::preproc_function_def), std::back_inserter(kernel.macros));

    std::vector namesakes = all_in(kernel, Syntax::function_definition);
    std::erase_if(namesakes, [&](SyntaxNode function) { return name_of(function).text() != name; });
    if (namesakes.size() > 1)
        std::erase_if(namesakes, [&](SyntaxNode function) {
            return kernel.location_of(function).header != location.header ||
                   location.line() < with_prefixes(function).line() || location.line() > function.last_line();
        });
    if (namesakes.size() != 1)
        return fail(ErrorKind::failed,
                    fmt("The definition of {} was not found in {} or in its own headers. Does a macro define it?", name,
                        source.path.filename().string()));
    kernel.definition = namesakes.front();
    kernel.own_words = with_macros(words_in(kernel.body().text()), kernel.macros);
    find_callees(kernel);
    find_uses(kernel);
    return kernel;
}

}  // namespace spillway
