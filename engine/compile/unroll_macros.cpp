#include "engine/compile/unroll_macros.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

/// Every line keeps its number. None if `blamed_line` is in no such pragma.
std::optional<std::string> expand_pragmas(std::string_view text, int blamed_line) {
    std::string result;
    std::size_t done = 0;
    bool is_blamed = false;
    for (const Token& token : tokenize(text)) {
        if (token.kind != TokenKind::directive) continue;
        const std::string joined = replace_all(token.text.substr(1), "\\\n", " ");
        const auto words = tokenize(joined);
        if (words.size() < 3 || words[0].text != "pragma" || words[1].text != "unroll") continue;
        const auto breaks = std::ranges::count(token.text, '\n');
        is_blamed |= blamed_line >= token.line && blamed_line <= token.line + breaks;
        const std::size_t start = token.text.data() - text.data();
        result.append(text.substr(done, start - done))
            .append(fmt("SPILLWAY_PRAGMA({})", spell(Tokens(words).subspan(1))));
        result.append(breaks, '\n');
        done = start + token.text.size();
    }
    return is_blamed ? std::optional(result.append(text.substr(done))) : std::nullopt;
}

}  // namespace

std::optional<CompileJob> with_expanded_pragmas(CompileJob job, const std::vector<Diagnostic>& errors) {
    bool has_changed = false;
    for (const Diagnostic& error : errors) {
        if (error.severity != Severity::error || !error.line) continue;
        const bool is_in_source = error.file == job.source.path;
        auto text = expand_pragmas(is_in_source ? job.source.text : header_text(job.source, error.file).value_or(""),
                                   *error.line);
        if (!text) continue;
        has_changed = true;
        if (is_in_source)
            job.source.text = std::move(*text);
        else
            set_header_text(job.source, error.file, std::move(*text));
    }
    return has_changed ? std::optional(std::move(job)) : std::nullopt;
}

std::vector<Define> pragma_macros() {
    return {{"SPILLWAY_PRAGMA(...)", "SPILLWAY_PRAGMA_TEXT(__VA_ARGS__)"},
            {"SPILLWAY_PRAGMA_TEXT(...)", "_Pragma(#__VA_ARGS__)"}};
}

}  // namespace spillway
