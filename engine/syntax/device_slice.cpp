#include "engine/syntax/device_slice.hpp"

#include "engine/base/text.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {

namespace {

/// The declarations, definitions and directives outside any function or class.
void add_items(SyntaxNode scope, std::vector<SyntaxNode>& items) {
    for (const SyntaxNode child : scope.children())
        if (child.is(Syntax::preproc_branch))
            add_items(child, items);
        else if (child[SyntaxPart::body].is(Syntax::declaration_list))
            add_items(child[SyntaxPart::body], items);
        else if (child.part() != SyntaxPart::name && child.part() != SyntaxPart::condition)
            items.push_back(child);
}

SyntaxNode function_in(SyntaxNode item) {
    while (item.is(Syntax::template_declaration) || item.is(Syntax::linkage_specification))
        item = item.children().back();
    return item.is(Syntax::function_definition) ? item : SyntaxNode();
}

WordSet names_declared_in(SyntaxNode item) {
    WordSet names;
    for (const Syntax kind : {Syntax::identifier, Syntax::type_identifier})
        for (const SyntaxNode name : item.all(kind)) {
            const bool is_declared =
                name.part() == SyntaxPart::declarator ||
                (name.part() == SyntaxPart::name && !name.parent().is(Syntax::qualified_identifier));
            if (is_declared && !name.enclosing(Syntax::compound_statement) &&
                !name.enclosing(Syntax::parameter_declaration) &&
                !name.enclosing(Syntax::init_declarator)[SyntaxPart::value].contains(name))
                names.emplace(name.text());
        }
    return names;
}

bool is_header_kept(const KernelSyntax& kernel, SyntaxNode include, const WordSet& needed, KeptHeaders kept) {
    const std::string_view quoted = include[SyntaxPart::path].text();
    const std::string_view name = quoted.size() > 2 ? quoted.substr(1, quoted.size() - 2) : quoted;
    if (std::ranges::any_of(kernel.files,
                            [&](const auto& file) { return file->path().filename() == fs::path(name).filename(); }))
        return true;
    for (const std::string_view library : {"cub", "thrust"})
        if (before(name, "/") == library) return needed.contains(library);
    constexpr auto cuda =
        std::to_array<std::string_view>({"cuda/", "cuda_fp", "cuda_bf", "cuda_pipeline", "cuComplex", "curand_kernel",
                                         "cooperative_groups", "mma.h", "math_constants"});
    constexpr auto numbers_and_types = std::to_array<std::string_view>(
        {"assert.h", "cassert",   "cfloat",   "climits", "cmath",      "cstdlib",     "cstddef",
         "cstdint",  "cstdio",    "cstring",  "float.h", "inttypes.h", "limits",      "limits.h",
         "math.h",   "stdbool.h", "stdint.h", "stdio.h", "string.h",   "type_traits", "utility"});
    return std::ranges::any_of(cuda, [&](std::string_view start) { return name.starts_with(start); }) ||
           (kept == KeptHeaders::cuda_and_c && std::ranges::contains(numbers_and_types, name));
}

/// All of CUB takes seconds to compile, and has host code.
std::string cub_includes(const WordSet& needed) {
    std::string text;
    for (const std::string_view header :
         {"block_adjacent_difference", "block_discontinuity", "block_exchange", "block_histogram", "block_load",
          "block_merge_sort", "block_radix_sort", "block_reduce", "block_scan", "block_shuffle", "block_store",
          "warp_exchange", "warp_load", "warp_merge_sort", "warp_reduce", "warp_scan", "warp_store"})
        if (std::ranges::contains(needed, replace_all(header, "_", ""), lower_case))
            text += fmt("#include <cub/{}/{}.cuh>\n", before(header, "_"), header);
    return text;
}

/// An #if can start in one declaration and end in another.
std::string only_conditions_of(std::string_view code) {
    std::string text;
    for (const Token& token : tokenize(code))
        if (const std::string_view name = trim(token.text.substr(1));
            token.kind == TokenKind::directive &&
            (name.starts_with("if") || name.starts_with("el") || name.starts_with("endif")))
            text += fmt("\n{}\n", token.text);
    return text + "\n";
}

/// Whether it stays though nothing names it.
bool is_always_kept(const KernelSyntax& kernel, SyntaxNode item) {
    if (const SyntaxNode function = function_in(item))
        return function == kernel.definition || (!name_of(function) && runs_on_device(function, kernel.macros));
    if (item.has_word("__global__") || item.is(Syntax::template_instantiation) || item.has_word("static_assert"))
        return false;
    // A replay fills these.
    if (item.is(Syntax::declaration) && !parameter_list_of(item) &&
        (item.has_word("__constant__") || item.has_word("__device__")))
        return true;
    return names_declared_in(item).empty() && !item.has_word("std") && !item.has_word("thrust") &&
           !item.is(Syntax::preproc_include);
}

}  // namespace

std::vector<SourceEdit> device_slice(const KernelSyntax& kernel, std::string_view instance, KeptHeaders kept) {
    std::vector<SyntaxNode> items;
    for (const auto& file : kernel.files) add_items(file->root(), items);
    std::erase_if(items, [&](SyntaxNode item) { return std::ranges::contains(kernel.macros, item); });
    WordSet needed = words_in(instance);
    std::vector<std::pair<SyntaxNode, WordSet>> unneeded;
    for (const SyntaxNode item : items)
        if (is_always_kept(kernel, item))
            needed.merge(words_in(item.text()));
        else if (const SyntaxNode function = function_in(item))
            unneeded.emplace_back(item, runs_on_device(function, kernel.macros)
                                            ? WordSet{std::string(name_of(function).text())}
                                            : WordSet());
        else
            unneeded.emplace_back(item, item.has_word("__global__") ? WordSet() : names_declared_in(item));
    const auto take_if_needed = [&](const auto& entry) {
        const bool is_needed =
            std::ranges::any_of(entry.second, [&](const std::string& name) { return needed.contains(name); });
        if (is_needed) needed.merge(words_in(entry.first.text()));
        return is_needed;
    };
    do needed = with_macros(std::move(needed), kernel.macros);
    while (std::erase_if(unneeded, take_if_needed) > 0);

    std::vector<SourceEdit> edits;
    for (const SyntaxNode item : unneeded | std::views::keys)
        if (!item.is(Syntax::preproc_include) || !is_header_kept(kernel, item, needed, kept))
            edits.push_back(replace(item, only_conditions_of(item.text())));
        else if (kept == KeptHeaders::cuda && item.text().contains("cub/cub.cuh"))
            edits.push_back(replace(item, cub_includes(needed)));
    return edits;
}

std::vector<SourceEdit> within_slice(std::vector<SourceEdit> slice, std::span<const SourceEdit> edits) {
    const std::size_t deletions = slice.size();
    for (const SourceEdit& edit : edits)
        if (std::ranges::none_of(slice | std::views::take(deletions), [&](const SourceEdit& deletion) {
                return deletion.begin < edit.end && edit.begin < deletion.end && deletion.file == edit.file;
            }))
            slice.push_back(edit);
    return slice;
}

}  // namespace spillway
