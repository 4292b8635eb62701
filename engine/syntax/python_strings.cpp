#include "engine/syntax/python_strings.hpp"

#include <algorithm>
#include <span>

#include "engine/base/text.hpp"

namespace spillway {

std::vector<PythonString> strings_in_python(std::string_view script) {
    std::vector<PythonString> strings;
    for (std::size_t at = 0; (at = script.find_first_of("#'\"", at)) != std::string_view::npos;) {
        if (script[at] == '#') {
            at = script.find('\n', at);
            continue;
        }
        std::size_t start = at;
        while (start > 0 && is_identifier_char(script[start - 1])) --start;
        std::string prefix = lower_case(script.substr(start, at - start));
        if (prefix.find_first_not_of("rbfu") != std::string::npos) std::tie(prefix, start) = std::pair("", at);
        const auto quote = script.substr(at, script.substr(at, 3) == std::string(3, script[at]) ? 3 : 1);
        const std::size_t begin = at + quote.size();
        for (at = begin;
             at < script.size() && !script.substr(at).starts_with(quote) && (quote.size() > 1 || script[at] != '\n');)
            at += script[at] == '\\' ? 2 : 1;
        if (at >= script.size() || script[at] == '\n') continue;
        strings.emplace_back(start, begin, at, quote, prefix.contains('r'), prefix.contains('f'));
        at += quote.size();
    }
    return strings;
}

std::string python_code_of(std::string_view script) {
    std::string code(script);
    const auto blank = [&](std::size_t begin, std::size_t end) {
        std::ranges::replace_if(std::span(code).subspan(begin, end - begin), [](char c) { return c != '\n'; }, ' ');
    };
    for (const PythonString& string : strings_in_python(script)) blank(string.start, string.stop());
    for (std::size_t at = 0; (at = code.find('#', at)) != std::string::npos;)
        blank(at, std::min(code.find('\n', at), code.size()));
    return code;
}

}  // namespace spillway
