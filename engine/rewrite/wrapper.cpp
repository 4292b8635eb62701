#include "engine/rewrite/wrapper.hpp"

#include "engine/base/text.hpp"
#include "engine/rewrite/code_paths.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {

namespace {

using CodeLines = std::vector<std::string>;

/// Hides no parameter, and is no macro.
std::string unused_name(const KernelSyntax& kernel, std::string name) {
    const std::string_view whole = with_prefixes(kernel.definition).text();
    const WordSet head = words_in(whole.substr(0, whole.size() - kernel.body().text().size()));
    const auto is_macro = [&](SyntaxNode macro) { return macro[SyntaxPart::name].text() == name; };
    while (head.contains(name) || std::ranges::any_of(kernel.macros, is_macro)) name += '_';
    return name;
}

std::string body_name(const KernelSyntax& kernel) {
    std::string name = fmt("{}_body", kernel.name().text());
    while (std::ranges::any_of(kernel.files, [&](const auto& file) { return file->root().has_word(name); }))
        name += '_';
    return name;
}

/// Those before the first unnamed one, which must have a default.
std::vector<std::string> template_parameter_names(const KernelSyntax& kernel) {
    std::vector<std::string> names;
    for (const SyntaxNode parameter : kernel.template_parameters()) {
        const SyntaxNode name = parameter[SyntaxPart::declarator] ? name_of(parameter)
                                : parameter[SyntaxPart::name]     ? parameter[SyntaxPart::name]
                                : parameter[SyntaxPart::type]     ? SyntaxNode()
                                                                  : parameter[Syntax::type_identifier];
        if (!name) break;
        names.emplace_back(name.text());
    }
    return names;
}

class WrapperWriter {
public:
    WrapperWriter(const PatchDraft& draft, const KernelSyntax& kernel) : draft_(draft), kernel_(kernel) {
        const auto hide = [&](const char* name, bool is_changed) {
            if (is_changed && kernel.own_words.contains(name)) hidden_.emplace_back(name);
        };
        hide("threadIdx", draft.has_consecutive_threads);
        hide("blockIdx", draft.coarsening > 1);
        hide("blockDim", draft.fast_path.has_constant_block || draft.has_consecutive_threads);
        hide("gridDim", draft.fast_path.has_constant_grid || draft.coarsening > 1);
        const std::vector statements = kernel.body().children();
        const std::string_view outer = with_prefixes(kernel.definition).indent();
        if (!statements.empty() && statements.front().indent().size() > outer.size())
            indent_ = statements.front().indent().substr(outer.size());
    }

    [[nodiscard]] std::string hiding_parameters() const {
        std::vector<std::string> parameters;
        parameters.reserve(hidden_.size() + 1);
        for (const std::string& name : hidden_) parameters.push_back("const dim3 " + name);
        if (!parameters.empty() && !parameters_of(kernel_.definition).empty()) parameters.emplace_back();
        return join(parameters, ", ");
    }

    /// `paths` ends with the general one.
    [[nodiscard]] CodeLines statements(const std::vector<CodePath>& paths) const {
        CodeLines lines;
        if (draft_.coarsening > 1)
            lines.push_back(fmt("// Each block does the work of {} of the {} blocks that the launch would have had.",
                                draft_.coarsening, fmt("`{}`", block_count_name(kernel_))));
        if (paths.size() > 1)
            lines.emplace_back(
                "// The compiler knows what a fast path has tested. Any other launch takes the last branch.");
        for (const CodePath& path : paths) {
            const bool is_first = &path == &paths.front();
            if (paths.size() > 1) {
                const std::string opening = path.tests.empty() ? "} else {" : is_first ? "if (" : "} else if (";
                append(lines, path.tests.empty() ? CodeLines{opening} : wrapped(opening, path.tests, " &&", ") {"), 0);
            }
            append(lines, statements_of(path, paths.size() > 1 && path.tests.empty()), paths.size() > 1 ? 1 : 0);
        }
        if (paths.size() > 1) lines.emplace_back("}");
        CodeLines indented;
        append(indented, lines, 1);
        return indented;
    }

private:
    void append(CodeLines& lines, const CodeLines& more, int depth) const {
        for (std::string line : more) {
            for (int level = 0; level < depth; ++level) line.insert(0, indent_);
            lines.push_back(std::move(line));
        }
    }

    [[nodiscard]] CodeLines wrapped(const std::string& opening, const std::vector<std::string>& items,
                                    std::string_view separator, std::string_view closing) const {
        constexpr std::size_t widest = 90;
        CodeLines lines{opening};
        for (const std::string& item : items) {
            if (&item != &items.front()) {
                lines.back() += separator;
                if (lines.back().size() + item.size() > widest)
                    lines.push_back(indent_ + indent_);
                else
                    lines.back() += ' ';
            }
            lines.back() += item;
        }
        lines.back() += closing;
        return lines;
    }

    /// `with_x` gives a built-in variable another x.
    [[nodiscard]] CodeLines call(const CodePath& path, const std::map<std::string, std::string>& with_x) const {
        std::vector<std::string> arguments;
        const auto add = [&](const std::string& name) {
            const auto x = with_x.find(name);
            arguments.push_back(path.arguments.contains(name) ? path.arguments.at(name)
                                : x != with_x.end()           ? with_other_x(kernel_, name, x->second)
                                                              : name);
        };
        std::ranges::for_each(hidden_, add);
        for (const SyntaxNode parameter : parameters_of(kernel_.definition))
            add(std::string(name_of(parameter).text()));
        const std::vector names = template_parameter_names(kernel_);
        return wrapped(body_name(kernel_) + (names.empty() ? "(" : fmt("<{}>(", join(names, ", "))), arguments, ",",
                       ");");
    }

    [[nodiscard]] CodeLines statements_of(const CodePath& path, bool is_fallback) const {
        CodeLines lines;
        if (!path.assumptions.empty()) lines = wrapped("__builtin_assume(", path.assumptions, " &&", ");");
        append(lines, draft_.coarsening > 1 ? loop(path, is_fallback) : call(path, {}), 0);
        return lines;
    }

    [[nodiscard]] CodeLines loop(const CodePath& path, bool is_fallback) const {
        const std::uint32_t count = draft_.coarsening;
        const std::string step = unused_name(kernel_, "step");
        const std::string block = unused_name(kernel_, "block");
        const std::string blocks = block_count_name(kernel_);
        std::map<std::string, std::string> with_x{{"blockIdx", block}, {"gridDim", blocks}};
        std::string within_group = step;
        if (path.block_x) {
            within_group = fmt("threadIdx.x / {}", *path.block_x / count);
            with_x["threadIdx"] = fmt("threadIdx.x % {} * {} + {}", *path.block_x / count, count, step);
        }
        const bool unrolls = !is_fallback && (path.block_x || !kernel_.uses({"for", "while"}));
        const std::string first =
            path.last_block && !path.block_x ? fmt("min(blockIdx.x, {}u)", *path.last_block / count) : "blockIdx.x";
        std::string index = fmt("{} * {} + {}", first, count, within_group);
        if (path.last_block && path.block_x) index = fmt("min({}, {}u)", index, *path.last_block);
        CodeLines inner{fmt("const unsigned {} = {};{}", block, index,
                            path.last_block ? "  // min() tells the compiler the range" : "")};
        if (!path.last_block) inner.push_back(fmt("if ({} >= {}) return;", block, blocks));
        append(inner, call(path, with_x), 0);
        if (threads_cooperate(kernel_)) inner.emplace_back("__syncthreads();");
        CodeLines lines{unrolls ? "#pragma unroll" : "#pragma unroll 1",
                        fmt("for (unsigned {0} = 0; {0} < {1}; ++{0}) {{", step, count)};
        append(lines, inner, 1);
        lines.emplace_back("}");
        return lines;
    }

    const PatchDraft& draft_;
    const KernelSyntax& kernel_;
    std::vector<std::string> hidden_;
    std::string indent_ = "    ";
};

}  // namespace

bool can_wrap(const KernelSyntax& kernel) {
    const SyntaxNode whole = with_prefixes(kernel.definition);
    const std::vector tokens = tokenize(kernel.body().text());
    const auto is_in_head = [&](SyntaxNode node) { return node.begin() <= kernel.body().begin(); };
    const auto is_named = [](SyntaxNode parameter) { return static_cast<bool>(name_of(parameter)); };
    const auto head_has = [&](std::string_view word) { return std::ranges::any_of(whole.mentions(word), is_in_head); };
    return whole.starts_line() && head_has("__global__") && !head_has("...") && !head_has("__grid_constant__") &&
           kernel.name().parent().is(Syntax::function_declarator) && !tokens.empty() &&
           matching_bracket(tokens, 0) == tokens.size() - 1 &&
           std::ranges::none_of(whole.all(Syntax::error), is_in_head) &&
           std::ranges::all_of(parameters_of(kernel.definition), is_named) &&
           kernel.definition.parent().is(Syntax::template_declaration) == !kernel.template_parameters().empty();
}

std::string block_count_name(const KernelSyntax& kernel) {
    return unused_name(kernel, "blocks");
}

SourceEdit append_to_list(SyntaxNode list, std::string_view item) {
    const std::vector items = list.children();
    if (items.empty() || items.back().text() == "void") return replace(list, fmt("({})", item));
    return insert_after(items.back(), fmt(", {}", item));
}

std::vector<SourceEdit> wrapper_edits(const PatchDraft& draft, const KernelSyntax& kernel,
                                      const ObservedLaunches& observed, std::vector<SourceEdit> head) {
    const SyntaxNode whole = with_prefixes(kernel.definition);
    const SyntaxNode list = parameter_list_of(kernel.definition);
    const WrapperWriter writer(draft, kernel);
    if (draft.coarsening > 1) head.push_back(append_to_list(list, "const unsigned " + block_count_name(kernel)));
    std::string wrapper = fmt("\n\n{}{}{{\n", whole.indent(),
                              with_edits(whole.text().substr(0, kernel.body().begin() - whole.begin()),
                                         edits_of(whole.file().path(), head), whole.begin()));
    for (const std::string& line : writer.statements(code_paths(draft, kernel, observed)))
        wrapper += fmt("{}{}\n", whole.indent(), line);
    wrapper += fmt("{}}}", whole.indent());

    std::vector edits{replace(whole.mentions("__global__").front(), "__device__ __forceinline__"),
                      replace(kernel.name(), body_name(kernel)), insert_after(whole, wrapper)};
    if (const SyntaxNode bounds = kernel.definition[Syntax::launch_bounds]) {
        edits.push_back(replace(bounds, ""));
        edits.back().end += whole.file().text()[bounds.end()] == ' ' ? 1 : 0;
    }
    const std::vector parameters = parameters_of(kernel.definition);
    edits.push_back(parameters.empty() ? replace(list, fmt("({})", writer.hiding_parameters()))
                                       : insert_before(parameters.front(), writer.hiding_parameters()));
    return edits;
}

}  // namespace spillway
