#include "engine/project/definitions.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/project/identity.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

std::string written_name(const SizedKernel& kernel) {
    return replace_all(without_template_arguments(without_parameters(kernel.footprint.signature)),
                       "(anonymous namespace)::", "");
}

/// A macro may open namespaces that the text does not show.
bool may_be_name_of(const std::string& in_text, const SizedKernel& kernel) {
    const std::string compiled = "::" + written_name(kernel) + "::";
    return defined_name(kernel.footprint.signature) == unqualified_name(in_text) &&
           std::ranges::all_of(split(in_text, ':'), [&](std::string_view part) {
               return part.empty() || compiled.contains(fmt("::{}::", part));
           });
}

}  // namespace

NotJudged uncompiled_kernel(const fs::path& file, const KernelText& text, std::string reason, std::string remedy) {
    return {.file = file,
            .reason = std::move(reason),
            .remedy = std::move(remedy),
            .kernel = text.name,
            .line = text.line,
            .uncompiled = KernelDefinition{text.first_line, text.last_line, !text.template_parameters.empty(),
                                           text.body.empty()}};
}

void KernelMacros::read(std::string_view text) {
    if (!text.contains("define")) return;
    for (const Token& token : tokenize(text)) {
        const auto inner = token.kind == TokenKind::directive ? tokenize(token.text.substr(1)) : std::vector<Token>();
        if (inner.size() < 3 || inner[0].text != "define") continue;
        for (const Token& word : Tokens(inner).subspan(2))
            if (word.kind == TokenKind::word || word.text == "{")
                words_[std::string(inner[1].text)].emplace_back(word.text);
    }
}

std::vector<KernelText> KernelMacros::kernels_in(std::string_view text) const {
    std::map<std::string_view, std::set<std::string_view>> known;
    const auto expansion_of = [&](std::string_view macro) -> const std::set<std::string_view>& {
        const auto [words, is_new] = known.try_emplace(macro);
        for (std::vector waiting(is_new ? 1 : 0, macro); !waiting.empty();) {
            const auto found = words_.find(waiting.back());
            waiting.pop_back();
            if (found == words_.end()) continue;
            for (const std::string& word : found->second)
                if (words->second.insert(word).second) waiting.emplace_back(word);
        }
        return words->second;
    };
    std::vector<KernelText> kernels;
    std::string shown;
    std::size_t copied = 0;
    const auto tokens = tokenize(text);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const Token& token = tokens[i];
        if (!words_.contains(token.text) || !expansion_of(token.text).contains("__global__")) continue;
        const bool has_arguments = i + 1 < tokens.size() && tokens[i + 1].text == "(";
        const std::size_t last = has_arguments ? std::min(matching_bracket(tokens, i + 1), tokens.size() - 1) : i;
        if (expansion_of(token.text).contains("{") || (last + 1 < tokens.size() && tokens[last + 1].text == "{")) {
            kernels.push_back({.name = std::string(token.text),
                               .line = token.line,
                               .first_line = token.line,
                               .last_line = tokens[last].line + 1});
            continue;
        }
        const auto offset = static_cast<std::size_t>(token.text.data() - text.data());
        shown.append(text.substr(copied, offset - copied)).append("__global__ ");
        copied = offset;
    }
    shown += text.substr(copied);
    if (shown.contains("__global__")) std::ranges::move(outline_of(shown).kernels, std::back_inserter(kernels));
    return kernels;
}

void CompiledKernels::add(const Sizing& sizing) {
    const fs::path source = real_path(sizing.file);
    for (const SizedKernel& kernel : sizing.kernels)
        if (kernel.definition.is_known() && !sizing.is_binary)
            by_file_.emplace(kernel.definition.file(source), &kernel);
        else
            without_lines_.emplace(defined_name(kernel.footprint.signature), &kernel);
}

bool CompiledKernels::has(const NotJudged& uncompiled) const {
    const KernelDefinition& text = *uncompiled.uncompiled;
    const auto is_of_its_kind = [&](const SizedKernel& kernel) {
        return !text.is_template || without_parameters(kernel.footprint.signature).ends_with('>');
    };
    const auto any_in = [](const auto& range, const auto& matches) {
        return std::any_of(range.first, range.second, [&](const auto& entry) { return matches(*entry.second); });
    };
    return any_in(by_file_.equal_range(real_path(uncompiled.file)),
                  [&](const SizedKernel& kernel) {
                      const int line = kernel.definition.line();
                      return line >= text.first_line && line <= text.last_line &&
                             (text.is_macro || (is_of_its_kind(kernel) && may_be_name_of(uncompiled.kernel, kernel)));
                  }) ||
           any_in(without_lines_.equal_range(unqualified_name(uncompiled.kernel)), [&](const SizedKernel& kernel) {
               return is_of_its_kind(kernel) && written_name(kernel) == uncompiled.kernel;
           });
}

}  // namespace spillway
