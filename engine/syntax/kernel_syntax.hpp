#pragma once

#include <memory>

#include "engine/source/location.hpp"
#include "engine/source/outline.hpp"
#include "engine/syntax/declarations.hpp"

namespace spillway {

/// `kernel<<<grid, block, shared_bytes, stream>>>(arguments)`.
struct LaunchSite {
    SyntaxNode call;
    SyntaxNode grid;
    SyntaxNode block;
    SyntaxNode shared_bytes;  // null if it is left out
};

/// A kernel's definition, with all that a source and its own headers have to do with it.
struct KernelSyntax {
    std::vector<std::shared_ptr<const SyntaxTree>> files;  // the source first
    SyntaxNode definition;
    std::vector<SyntaxNode> callees;  // every device function with a name that it calls, directly or not
    std::vector<SyntaxNode> macros;   // all that the files define
    std::vector<SyntaxNode> prototypes;
    std::vector<LaunchSite> sites;
    bool has_other_uses = false;  // its name is also in a macro, a function pointer or an overload, for example
    WordSet own_words;            // of its body, and of the macros there
    WordSet callee_words;

    [[nodiscard]] SyntaxNode name() const { return name_of(definition); }
    [[nodiscard]] SyntaxNode body() const { return definition[SyntaxPart::body]; }
    /// Empty unless it is a template.
    [[nodiscard]] std::vector<SyntaxNode> template_parameters() const;
    /// The definition, and then the callees.
    [[nodiscard]] std::vector<SyntaxNode> functions() const;
    /// Whether it or a callee has a word that starts with one of these.
    [[nodiscard]] bool uses(std::initializer_list<std::string_view> prefixes) const;
    /// Whether `sites` has a launch, and nothing else in the files can launch it.
    [[nodiscard]] bool are_all_sites_known() const { return !sites.empty() && !has_other_uses; }
    [[nodiscard]] Location location_of(SyntaxNode node) const;
};

/// `name` has no scope or template arguments. `location` tells overloads apart.
[[nodiscard]] Result<KernelSyntax> read_kernel_syntax(const Source& source,
                                                      const std::vector<fs::path>& include_folders,
                                                      std::string_view name, const Location& location);

/// Whether a function's head has `__device__`, `constexpr`, or a macro that stands for one of those.
[[nodiscard]] bool runs_on_device(SyntaxNode function, const std::vector<SyntaxNode>& macros);

/// The words, with those of the macros among them, and so on.
[[nodiscard]] WordSet with_macros(WordSet words, const std::vector<SyntaxNode>& macros);

}  // namespace spillway
