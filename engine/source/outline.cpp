#include "engine/source/outline.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "engine/base/text.hpp"
#include "engine/source/includes.hpp"
#include "engine/source/text_file.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

/// The text between the angle brackets of the `template <...>` that heads the declaration around `index`.
std::string template_parameters(Tokens tokens, std::size_t index) {
    for (std::size_t i = index; i-- > 0;) {
        const std::string_view text = tokens[i].text;
        if (text == ";" || text == "}" || text == "{") break;
        if (text != "template") continue;
        const std::size_t close = matching_bracket(tokens, i + 1);
        if (close < index && tokens[close].text == ">") return spell(tokens.subspan(i + 2, close - i - 2));
    }
    return {};
}

/// Reads the definition whose `__global__` is at `index`. The name is the word before the last "(...)".
std::optional<KernelText> read_kernel(std::string_view text, Tokens tokens, std::size_t index) {
    const auto offset_of = [&](std::size_t token) -> std::size_t { return tokens[token].text.data() - text.data(); };
    std::optional<std::size_t> name;
    for (std::size_t i = index + 1; i < tokens.size() && tokens[i].text != ";"; ++i) {
        if (tokens[i].text == "(") {
            if (tokens[i - 1].kind == TokenKind::word && tokens[i - 1].text != "noexcept") name = i - 1;
            i = matching_bracket(tokens, i);
        } else if (tokens[i].text == "{") {
            if (!name) break;
            std::size_t head = index;
            while (head > 0 && tokens[head - 1].kind != TokenKind::directive &&
                   tokens[head - 1].text.find_first_of(";{}") != 0)
                --head;
            std::size_t qualified = *name;
            while (qualified > index + 2 && tokens[qualified - 1].text == "::") qualified -= 2;
            const std::size_t end = matching_bracket(tokens, i);
            return KernelText{std::string(tokens[*name].text),
                              template_parameters(tokens, index),
                              spell(tokens.subspan(i, end - i)),
                              tokens[*name].line,
                              {offset_of(head), offset_of(qualified), offset_of(i)},
                              tokens[head].line,
                              tokens[std::min(end, tokens.size() - 1)].line};
        }
    }
    return std::nullopt;
}

std::vector<KernelText> read_kernels(std::string_view text, Tokens tokens) {
    std::vector<KernelText> kernels;
    std::vector<std::string> scopes;  // one for each open brace: "name::" or nothing
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].text == "{") {
            std::size_t first = i;
            while (first > 0 && tokens[first - 1].text != "namespace" &&
                   (tokens[first - 1].kind == TokenKind::word || tokens[first - 1].text == "::"))
                --first;
            const bool named = first > 0 && first < i && tokens[first - 1].text == "namespace";
            scopes.push_back(named ? spell(tokens.subspan(first, i - first)) + "::" : "");
        } else if (tokens[i].text == "}" && !scopes.empty()) {
            scopes.pop_back();
        } else if (auto kernel = tokens[i].text == "__global__" ? read_kernel(text, tokens, i) : std::nullopt) {
            kernel->name.insert(0, join(scopes, ""));
            kernels.push_back(std::move(*kernel));
        }
    }
    return kernels;
}

void read_define(std::string_view directive, std::vector<Constant>& constants) {
    const auto tokens = tokenize(directive.substr(1));
    if (tokens.size() < 3 || tokens[0].text != "define") return;
    const bool takes_arguments = tokens[1].text.data() + tokens[1].text.size() == tokens[2].text.data();
    if (!takes_arguments) constants.push_back({std::string(tokens[1].text), spell(Tokens(tokens).subspan(2))});
}

/// Reads "int A = 1, B = 2;", which follows a `const` or `constexpr`.
void read_declaration(Tokens tokens, std::vector<Constant>& constants) {
    std::size_t i = 0;
    while (i < tokens.size() && (tokens[i].kind == TokenKind::word || tokens[i].text == "::")) ++i;
    if (i == 0 || i == tokens.size() || tokens[i].text != "=") return;
    const auto end = std::ranges::find(tokens, ";", &Token::text) - tokens.begin();
    for (const auto& part : split_list(spell(tokens.first(end).subspan(i - 1))))
        if (const auto name = trim(before(part, "=")); is_identifier(name))
            constants.push_back({std::string(name), std::string(trim(after(part, "=")))});
}

std::vector<Constant> read_constants(Tokens tokens) {
    std::vector<Constant> found;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].kind == TokenKind::directive) read_define(tokens[i].text, found);
        if (tokens[i].text == "const" || tokens[i].text == "constexpr") read_declaration(tokens.subspan(i + 1), found);
    }
    std::map<std::string, std::set<std::string>> values;
    for (const auto& constant : found) values[constant.name].insert(constant.expression);
    std::erase_if(found, [&](const Constant& constant) { return values[constant.name].size() > 1; });
    return found;
}

}  // namespace

Result<std::string> header_text(const Source& source, const fs::path& header) {
    for (const auto& [path, text] : source.edited_headers)
        if (is_same_file(path, header)) return text;
    return read_text_file(header).transform([](TextFile file) { return std::move(file.text); });
}

void set_header_text(Source& source, const fs::path& header, std::string text) {
    std::erase_if(source.edited_headers, [&](const EditedHeader& old) { return is_same_file(old.path, header); });
    source.edited_headers.push_back({real_path(header), std::move(text)});
}

Outline outline_of(std::string_view text) {
    const auto tokens = tokenize(text);
    return {read_kernels(text, tokens), read_constants(tokens), read_launches(tokens)};
}

bool defines_main(std::string_view text) {
    const auto tokens = tokenize(text);
    return std::ranges::contains_subrange(tokens, std::array<std::string_view, 2>{"main", "("}, {}, &Token::text);
}

std::vector<Header> local_headers(const Source& source, const std::vector<fs::path>& include_folders) {
    std::vector<Header> headers;
    std::vector<fs::path> folders{source.path.parent_path()};
    folders.insert(folders.end(), include_folders.begin(), include_folders.end());
    const auto scan = [&](const fs::path& beside, std::string_view text, std::optional<int> line) {
        for (const Token& token : tokenize(text)) {
            if (token.kind != TokenKind::directive || headers.size() >= max_headers) continue;
            const auto header = resolve_include(token.text, beside, folders);
            if (header && !std::ranges::contains(headers, *header, &Header::path))
                headers.push_back({*header, line.value_or(token.line)});
        }
    };
    scan(source.path.parent_path(), source.text, std::nullopt);
    for (std::size_t i = 0; i < headers.size(); ++i) {  // NOLINT(modernize-loop-convert): the scan appends
        if (const auto text = header_text(source, headers[i].path))
            scan(headers[i].path.parent_path(), *text, headers[i].line);
    }
    return headers;
}

Outline outline_of(const Source& source, const std::vector<fs::path>& include_folders) {
    std::string text = source.text;
    for (const auto& header : local_headers(source, include_folders))
        if (const auto own = header_text(source, header.path); own && header.path != source.path) text += "\n" + *own;
    return outline_of(text);
}

}  // namespace spillway
