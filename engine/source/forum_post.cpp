#include "engine/source/forum_post.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "engine/base/text.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

/// Also those that have lost their underscores to Markdown.
bool starts_declaration(std::string_view word) {
    constexpr auto words = std::to_array<std::string_view>(
        {"auto",    "bool",      "char",   "class", "const",  "constant", "constexpr", "device",
         "double",  "enum",      "extern", "float", "global", "host",     "inline",    "int",
         "long",    "namespace", "shared", "short", "signed", "static",   "struct",    "template",
         "typedef", "typename",  "uint",   "union", "using",  "unsigned", "volatile",  "void"});
    return std::ranges::contains(words, word) || word.starts_with('_');
}

bool is_macro_name(std::string_view word) {
    return word.size() > 1 && std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
}

/// C++ never has four names in a row that are neither keywords nor macros.
bool reads_as_sentence(Tokens tokens) {
    constexpr int fewest_words = 4;
    int words = 0;
    for (const Token& token : tokens) {
        if (token.kind != TokenKind::word)
            words = 0;
        else if (!starts_declaration(token.text) && !is_macro_name(token.text) && ++words == fewest_words)
            return true;
    }
    return tokens.size() > 2 && tokens.back().text == "?" &&
           std::ranges::all_of(tokens.first(tokens.size() - 1),
                               [](const Token& token) { return token.kind == TokenKind::word; });
}

bool is_preprocessor_line(std::string_view line) {
    constexpr auto names = std::to_array<std::string_view>(
        {"include", "define", "undef", "if", "el", "endif", "pragma", "error", "warning", "line"});
    return line.starts_with('#') &&
           std::ranges::any_of(names, [&](std::string_view name) { return trim(line.substr(1)).starts_with(name); });
}

/// How long the line is without a remark such as "<-- this is slow" after its last statement.
std::size_t length_without_remark(std::string_view line) {
    const std::vector tokens = tokenize(line);
    for (const auto& [index, token] : std::views::enumerate(tokens)) {
        const Tokens rest = Tokens(tokens).subspan(index + 1);
        if (rest.empty() || !std::string_view(";{}").contains(token.text)) continue;
        const std::size_t length = token.text.data() + 1 - line.data();
        const std::string_view remark = trim(line.substr(length));
        const bool is_words =
            std::ranges::none_of(rest,
                                 [](const Token& each) { return std::string_view(";{}=").contains(each.text); }) &&
            rest.front().text != "/" && (reads_as_sentence(rest) || (remark.starts_with('(') && remark.ends_with(')')));
        if (remark.starts_with("<-") || remark.starts_with("<==") ||
            (is_words && !reads_as_sentence(Tokens(tokens).first(index))))
            return length;
    }
    return line.size();
}

enum class PostLine { code, sentence, other };

/// Follows brackets, comments and continued lines from one line to the next.
class PostReader {
public:
    /// `next` is the next line that is not blank.
    PostLine read(std::string_view line, std::string_view next) {
        const bool is_continued = std::exchange(continues_, line.ends_with('\\'));
        if (is_in_comment_) {
            if (!line.contains("*/")) return PostLine::code;
            is_in_comment_ = false;
            follow(after(line, "*/"));
            return PostLine::code;
        }
        if (is_continued || is_preprocessor_line(line)) {
            note_comment(line);
            return PostLine::code;
        }
        const std::vector tokens = tokenize(line);
        const PostLine kind = tokens.empty() ? PostLine::code : kind_of(line, tokens, next);
        if (kind == PostLine::code) follow(line);
        return kind;
    }

    [[nodiscard]] bool is_in_brackets() const { return depth_ > 0 && !is_in_comment_ && !continues_; }

private:
    [[nodiscard]] PostLine kind_of(std::string_view line, Tokens tokens, std::string_view next) const {
        const std::string_view first = tokens.front().text;
        const std::string_view last = tokens.back().text;
        const bool ends_as_code = last == ";" || last == "{" || last == "}";
        if (first == "/" || first == "*") return PostLine::code;  // a comment with a damaged mark
        if (depth_ == 0 && reads_as_sentence(tokens)) return PostLine::sentence;
        if (line.find_first_of(";{}()[]=\"") == std::string_view::npos && reads_as_sentence(tokens))
            return PostLine::other;
        if (replace_all(line, "\u2026", ".").find_first_not_of(". ") == std::string::npos && !next.starts_with(')'))
            return PostLine::other;  // it stands for code that was left out
        if (depth_ > 0) return PostLine::code;
        if (line.contains("<<<") && !line.contains('{')) return PostLine::other;  // a launch in no function
        if (ends_as_code) return PostLine::code;
        const bool has_call = line.contains('(');
        if (last == "." || last == "?" || last == "!" || last == ":") return PostLine::other;
        const bool is_code = starts_declaration(first) || next.starts_with('{') || last == "=" ||
                             (is_macro_name(first) && (first.contains('_') || has_call)) ||
                             (tokens.size() > 1 && tokens.front().kind == TokenKind::word &&
                              std::ranges::count(line, '(') > std::ranges::count(line, ')'));
        return is_code ? PostLine::code : PostLine::other;
    }

    void follow(std::string_view code) {
        for (const Token& token : tokenize(code)) {
            if (token.text == "{" || token.text == "(") ++depth_;
            if (token.text == "}" || token.text == ")") depth_ = std::max(0, depth_ - 1);
        }
        note_comment(code);
    }

    void note_comment(std::string_view code) {
        is_in_comment_ = code.contains("/*") && !spell(tokenize(std::string(code) + "\n@")).ends_with('@');
    }

    int depth_ = 0;
    bool is_in_comment_ = false;
    bool continues_ = false;
};

struct Post {
    std::string code;
    int first_prose_line = 0;
};

/// Gives whether the line had any.
bool blank_code_tags(std::span<char> line) {
    const std::string lower = lower_case(std::string_view(line));
    if (trim(lower).starts_with("```")) {
        std::ranges::fill(line, ' ');
        return true;
    }
    bool has_tag = false;
    for (const std::string_view tag : {"[code]", "[/code]", "[codebox]", "[/codebox]"}) {
        const std::size_t at = lower.find(tag);
        // "table[code]" is an array's element.
        if (at == std::string::npos || (!tag.contains('/') && at > 0 && lower[at - 1] != ' ' && lower[at - 1] != ':'))
            continue;
        // What stands outside the tag on its line is prose.
        const std::size_t reopened = std::min(lower.find("[code", at + 1), line.size());
        std::ranges::fill(tag.contains('/') ? line.subspan(at, reopened - at) : line.first(at + tag.size()), ' ');
        has_tag = true;
    }
    return has_tag;
}

Post read_post(std::string_view text) {
    Post post{std::string(text)};
    std::vector<std::pair<int, std::span<char>>> lines;
    const auto note_prose = [&post](int number) {
        if (post.first_prose_line == 0 || number < post.first_prose_line) post.first_prose_line = number;
    };
    for (int number = 0; const std::span<char> line : post.code | std::views::split('\n')) {
        ++number;
        if (blank_code_tags(line)) note_prose(number);
        if (!trim(std::string_view(line)).empty()) lines.emplace_back(number, line);
    }
    PostReader reader;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const auto& [number, line] = lines[i];
        if (reader.is_in_brackets())
            std::ranges::fill(line.subspan(length_without_remark(std::string_view(line))), ' ');
        const PostLine kind = reader.read(trim(std::string_view(line)),
                                          i + 1 < lines.size() ? trim(std::string_view(lines[i + 1].second)) : "");
        if (kind == PostLine::sentence) note_prose(number);
        if (kind != PostLine::code) std::ranges::fill(line, ' ');
    }
    if (post.first_prose_line == 0) post.code = text;
    return post;
}

}  // namespace

int first_prose_line(std::string_view text) {
    return read_post(text).first_prose_line;
}

std::string with_prose_blanked(std::string_view text) {
    return read_post(text).code;
}

std::string only_code(std::string_view text) {
    const Post post = read_post(text);
    if (post.first_prose_line == 0) return post.code;
    std::string code;
    const std::vector lines = split(post.code, '\n');
    const std::vector originals = split(text, '\n');
    for (const auto& [line, original] : std::views::zip(lines, originals)) {
        if (!trim(line).empty())
            code += fmt("{}{}\n", original.substr(0, original.find_first_not_of(" \t")), trim(line));
        else if (!code.empty() && !code.ends_with("\n\n"))
            code += '\n';
    }
    if (code.ends_with("\n\n")) code.pop_back();
    return code;
}

}  // namespace spillway
