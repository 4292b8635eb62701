#include "engine/project/lambdas.hpp"

#include <algorithm>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// A bracket where a value starts, or a macro for one, such as KOKKOS_LAMBDA.
bool starts_lambda(Tokens tokens, std::size_t i) {
    if (tokens[i].kind == TokenKind::word) return tokens[i].text.ends_with("LAMBDA");
    const std::string_view last = i > 0 ? tokens[i - 1].text : "";
    return tokens[i].text == "[" && i + 1 < tokens.size() && tokens[i + 1].text != "[" &&
           (last == "(" || last == "," || last == "=" || last == "{" || last == "return");
}

}  // namespace

const std::vector<LambdaFinder::Span>& LambdaFinder::lambdas_in(const std::string& header) {
    const auto [known, is_new] = spans_.try_emplace(header);
    if (!is_new) return known->second;
    const std::vector<Token> all = tokenize(texts_.of(header));
    const Tokens tokens = all;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (!starts_lambda(tokens, i)) continue;
        std::size_t body = i;
        while (body < tokens.size() && tokens[body].text != "{" && tokens[body].text != ";") ++body;
        const std::size_t end =
            body < tokens.size() && tokens[body].text == "{" ? matching_bracket(tokens, body) : tokens.size();
        if (end == tokens.size()) continue;
        std::string text;
        for (const Token& token : tokens.subspan(i, end - i)) text.append(token.text) += ' ';
        known->second.push_back({tokens[i].line, tokens[end].line, fmt("{:016x}", hash_of(text))});
    }
    return known->second;
}

std::optional<Lambda> LambdaFinder::run_by(const Kernel& kernel) {
    if (!kernel.signature.contains("{lambda") || build_.compiler == Compiler::ptxas) return std::nullopt;
    if (!module_) {
        module_ = parse_ptx_module(build_.ptx);
        lines_ = split(build_.ptx, '\n');
    }
    const auto function = module_->functions.find(kernel.symbol);
    if (function == module_->functions.end()) return std::nullopt;
    std::optional<Lambda> found;
    std::set<std::string_view> seen;  // inlined functions
    for (const auto line : split(function_text(function->second, lines_).body, '\n')) {
        if (!trim(line).starts_with(".loc") || !line.contains("function_name")) continue;
        const auto numbers = trim(after(line, ".loc"));
        const auto file = module_->files.find(leading_integer(numbers).value_or(0));
        const int number = leading_integer(after(numbers, " ")).value_or(0);
        if (file == module_->files.end() || number == 0 ||
            !seen.insert(before(after(line, "function_name"), ",")).second)
            continue;
        const auto header = std::ranges::find(build_.headers, file->second, &LineFile::name);
        const bool is_in_source = file->second == build_.unit_path;
        if (!is_in_source && (header == build_.headers.end() || header->is_library)) continue;
        const std::string path = is_in_source ? "" : header->path;
        for (const Span& span : lambdas_in(path))  // an inner one comes later
            if (span.first_line <= number && number <= span.last_line)
                found = {is_in_source ? Location{span.first_line} : Location{0, path, span.first_line}, span.hash};
        if (found && found->location.header.empty()) break;
    }
    return found;
}

}  // namespace spillway
