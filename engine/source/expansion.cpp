#include "engine/source/expansion.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/text.hpp"
#include "engine/source/includes.hpp"
#include "engine/source/text_file.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

constexpr std::size_t max_tokens = 4'000'000;  // as many as the largest source could hold
constexpr std::size_t max_inclusions = 20'000;
constexpr int max_include_depth = 200;
constexpr int max_macro_depth = 1000;

using Spellings = std::vector<std::string_view>;

struct Macro {
    std::optional<Spellings> parameters;
    bool is_variadic = false;
    Spellings body;
    bool is_expanding = false;

    /// Past the last parameter if it is none of them.
    [[nodiscard]] std::size_t index_of(std::string_view word) const {
        return parameters ? std::ranges::find(*parameters, word) - parameters->begin() : 0;
    }
};

/// Expands macros much as the preprocessor does, but only to count the tokens that it makes on the way.
class Macros {
public:
    void define(Tokens tokens) {
        Macro macro;
        std::size_t body = 1;
        if (tokens.size() > 1 && tokens[1].text == "(" && tokens[1].text.begin() == tokens[0].text.end()) {
            macro.parameters.emplace();
            for (body = 2; body < tokens.size() && tokens[body++].text != ")";) {
                const Token& token = tokens[body - 1];
                if (token.kind == TokenKind::word) macro.parameters->push_back(token.text);
                if (token.text != "." || std::exchange(macro.is_variadic, true)) continue;
                if (tokens[body - 2].kind != TokenKind::word) macro.parameters->emplace_back("__VA_ARGS__");
            }
        }
        for (const Token& token : tokens.subspan(body)) {
            if (token.text == "#" && !macro.body.empty() && macro.body.back() == "#")
                macro.body.back() = "##";
            else if (token.text != "\\")
                macro.body.push_back(token.text);
        }
        macros_[tokens[0].text] = std::move(macro);
    }
    void undefine(std::string_view name) { macros_.erase(name); }
    [[nodiscard]] bool has(std::string_view name) const { return macros_.contains(name); }

    /// Expands text that has no directive. On failure, `culprit` is the token at which it began to run away.
    Result<> expand_file(Tokens tokens) {
        Spellings words(tokens.size());
        std::ranges::transform(tokens, words.begin(), &Token::text);
        for (std::size_t at = 0; at < words.size();) {
            culprit = tokens[at];
            Spellings unwanted;
            SPILLWAY_TRY(expand_next(words, at, unwanted, 0));
        }
        return {};
    }

    Token culprit;

private:
    Result<> spend(std::size_t tokens) {
        spent_ += tokens;
        if (spent_ <= max_tokens) return {};
        return bad_input(fmt("takes the file's macros past the limit of {} tokens", format_number(max_tokens)));
    }

    Result<> expand(const Spellings& words, Spellings& output, int depth) {
        if (depth > max_macro_depth)
            return bad_input(fmt("nests macros deeper than the limit of {}", format_number(max_macro_depth)));
        for (std::size_t at = 0; at < words.size();) SPILLWAY_TRY(expand_next(words, at, output, depth));
        return {};
    }

    Result<> expand_next(const Spellings& words, std::size_t& at, Spellings& output, int depth) {
        const std::size_t start = output.size();
        output.push_back(words[at++]);
        // An expansion can end in the name of a macro whose arguments follow it.
        for (bool is_first = true; output.size() > start; is_first = false) {
            const auto found = macros_.find(output.back());
            if (found == macros_.end() || found->second.is_expanding) break;
            Macro& macro = found->second;
            if (macro.parameters ? at == words.size() || words[at] != "(" : !is_first) break;
            output.pop_back();
            SPILLWAY_LET(body, substitute(macro, take_arguments(macro, words, at), depth));
            macro.is_expanding = true;
            SPILLWAY_TRY(expand(body, output, depth + 1));
            macro.is_expanding = false;
        }
        return {};
    }

    std::vector<Spellings> take_arguments(const Macro& macro, const Spellings& words, std::size_t& at) {
        if (!macro.parameters) return {};
        std::vector<Spellings> arguments(1);
        for (int brackets = 1; ++at < words.size(); ++spent_) {
            if (words[at] == "(") ++brackets;
            if (words[at] == ")" && --brackets == 0) break;
            if (words[at] == "," && brackets == 1 && arguments.size() < macro.parameters->size())
                arguments.emplace_back();
            else
                arguments.back().push_back(words[at]);
        }
        at = std::min(at + 1, words.size());
        arguments.resize(macro.parameters->size());
        return arguments;
    }

    /// A token that `#` or `##` makes. Such tokens can double in length at each step, so a long one counts as many.
    Result<std::string_view> make_token(std::span<const std::string_view> parts, std::string_view quote = {}) {
        std::string text(quote);
        for (const auto part : parts) {
            SPILLWAY_TRY(spend(part.size() / 16));
            text += part;
        }
        return *made_.insert(text.append(quote)).first;
    }

    Result<Spellings> substitute(const Macro& macro, const std::vector<Spellings>& arguments, int depth) {
        const Spellings& body = macro.body;
        std::vector<std::optional<Spellings>> expanded(arguments.size());
        Spellings words;
        bool has_left = false;  // a token for `##` to add to
        for (std::size_t i = 0; i < body.size(); ++i) {
            const std::string_view previous = i > 0 ? body[i - 1] : "";
            if (body[i] == "#" || body[i] == "##") continue;
            const std::size_t index = macro.index_of(body[i]);
            std::span<const std::string_view> piece(&body[i], 1);
            if (index < arguments.size() &&
                (previous.starts_with('#') || (i + 1 < body.size() && body[i + 1] == "##"))) {
                piece = arguments[index];
            } else if (index < arguments.size()) {
                if (!expanded[index]) SPILLWAY_TRY(expand(arguments[index], expanded[index].emplace(), depth + 1));
                piece = *expanded[index];
            }
            SPILLWAY_TRY(spend(std::max<std::size_t>(piece.size(), 1)));
            const bool pastes = previous == "##" && has_left;
            has_left = pastes || !piece.empty();
            if (previous == "#") {
                SPILLWAY_LET(string, make_token(piece, "\""));
                words.push_back(string);
                continue;
            }
            if (pastes && !piece.empty() && words.back() != ",") {
                SPILLWAY_LET(joined, make_token(std::array{words.back(), piece.front()}));
                words.back() = joined;
                piece = piece.subspan(1);
            }
            words.insert(words.end(), piece.begin(), piece.end());
        }
        return words;
    }

    std::unordered_map<std::string_view, Macro> macros_;
    std::unordered_set<std::string> made_;
    std::size_t spent_ = 0;
};

/// Whether the compiler reads a stretch of text.
enum class Branch { taken, waiting, passed, unsure };

class ExpansionGuard {
public:
    explicit ExpansionGuard(std::vector<fs::path> folders) : folders_(std::move(folders)) {}

    Result<> read(const fs::path& path, Tokens tokens, int depth) {
        const auto refusal = [&](int line, const std::string& problem) {
            return bad_input(fmt("{}:{}: {}.", path.filename().string(), line, problem));
        };
        const auto runaway = [&](int line, const Error& error) {
            return refusal(line, fmt("'{}' {}. Look for macros that multiply one another, and write a loop",
                                     macros_.culprit.text.substr(0, 80), error.message));
        };
        std::vector<Branch> branches{Branch::taken};
        while (true) {
            const bool is_read = branches.back() == Branch::taken;
            const Tokens code =
                tokens.first(std::ranges::find(tokens, TokenKind::directive, &Token::kind) - tokens.begin());
            if (const auto expanded = macros_.expand_file(is_read ? code : Tokens()); !expanded)
                return runaway(macros_.culprit.line, expanded.error());
            if (code.size() == tokens.size()) return {};
            const Token& directive = tokens[code.size()];
            tokens = tokens.subspan(code.size() + 1);
            const auto words = tokenize(directive.text.substr(1));
            const bool is_expanded =
                is_read && !words.empty() && words[0].text == "if" && !directive.text.contains("defined");
            if (const auto expanded = macros_.expand_file(is_expanded ? words : Tokens()); !expanded)
                return runaway(directive.line, expanded.error());
            follow(path, words, branches);

            const auto header = branches.back() == Branch::taken
                                    ? resolve_include(directive.text, path.parent_path(), folders_)
                                    : std::nullopt;
            if (!header || read_once_.contains(*header)) continue;
            if (depth == max_include_depth)
                return refusal(directive.line,
                               fmt("includes nest deeper than the limit of {}. Give the header an include guard",
                                   max_include_depth));
            if (++inclusions_ > max_inclusions)
                return refusal(directive.line,
                               fmt("headers are included more than the limit of {} times. Give them include guards",
                                   format_number(max_inclusions)));
            SPILLWAY_TRY(read(*header, tokens_of(*header), depth + 1));
        }
    }

private:
    Tokens tokens_of(const fs::path& header) {
        if (!headers_.contains(header) && headers_.size() == max_headers) return {};
        const auto [known, is_new] = headers_.try_emplace(header);
        if (is_new) known->second = tokenize(texts_.emplace_back(read_text_file(header).value_or(TextFile{}).text));
        return known->second;
    }

    [[nodiscard]] Branch branch_for(std::string_view keyword, Tokens condition) const {
        const std::string_view word = condition.size() == 1 ? condition[0].text : "";
        if (keyword == "if" || keyword == "elif")
            return word == "0" ? Branch::waiting : word == "1" ? Branch::taken : Branch::unsure;
        const bool may_be_built_in = (word.starts_with("__CUDA") || word.starts_with("__NV")) && !macros_.has(word);
        if (word.empty() || unsure_.contains(word) || may_be_built_in) return Branch::unsure;
        return macros_.has(word) == keyword.ends_with("ifdef") ? Branch::taken : Branch::waiting;
    }

    void follow(const fs::path& path, Tokens words, std::vector<Branch>& branches) {
        if (words.empty()) return;
        const std::string_view keyword = words[0].text;
        const Tokens rest = words.subspan(1);
        Branch& branch = branches.back();
        if (keyword.starts_with("if")) {
            branches.push_back(branch == Branch::taken    ? branch_for(keyword, rest)
                               : branch == Branch::unsure ? Branch::unsure
                                                          : Branch::passed);
        } else if (keyword == "endif" && branches.size() > 1) {
            branches.pop_back();
        } else if (keyword.starts_with("el") && branch == Branch::waiting) {
            branch = keyword == "else" ? Branch::taken : branch_for(keyword, rest);
        } else if (keyword.starts_with("el") && branch == Branch::taken) {
            branch = Branch::passed;
        } else if (rest.empty() || branch == Branch::waiting || branch == Branch::passed) {
            return;
        } else if (keyword == "pragma" && rest[0].text == "once") {
            read_once_.insert(path);
        } else if (keyword == "define" || keyword == "undef") {
            macros_.undefine(rest[0].text);
            if (branch == Branch::unsure) unsure_.insert(rest[0].text);
            if (branch == Branch::taken && keyword == "define") macros_.define(rest);
        }
    }

    std::vector<fs::path> folders_;
    Macros macros_;
    std::set<std::string_view> unsure_;  // macros that may or may not be defined
    std::set<fs::path> read_once_;
    std::deque<std::string> texts_;
    std::map<fs::path, std::vector<Token>> headers_;
    std::size_t inclusions_ = 0;
};

}  // namespace

Result<> check_expansion(const Source& source, const std::vector<Constant>& defined,
                         const std::vector<fs::path>& include_folders) {
    std::vector<fs::path> folders{source.path.parent_path()};
    folders.insert(folders.end(), include_folders.begin(), include_folders.end());
    ExpansionGuard guard(std::move(folders));
    std::string defines = "#define __CUDACC__ 1\n#define __CUDA_ARCH__ 1\n";
    for (const auto& [name, value] : defined) defines += fmt("#define {} {}\n", name, value);
    SPILLWAY_TRY(guard.read({}, tokenize(defines), 0));
    return guard.read(source.path, tokenize(source.text), 0);
}

}  // namespace spillway
