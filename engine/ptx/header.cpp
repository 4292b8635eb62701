#include "engine/ptx/header.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

std::string_view past_comments(std::string_view text) {
    for (text = trim(text); text.starts_with("//") || text.starts_with("/*");)
        text = trim(after(text.substr(2), text[1] == '/' ? "\n" : "*/"));
    return text;
}

/// The first operand of one of the first two directives.
std::string_view header_operand(std::string_view text, std::string_view directive) {
    const auto take_word = [&] {
        text = past_comments(text);
        const auto word = text.substr(0, text.find_first_of(" \t\r\n,/"));
        text.remove_prefix(word.size());
        return word;
    };
    for (int place = 0; place < 2; ++place) {
        const auto name = take_word();
        const auto operand = take_word();
        if (name == directive) return operand;
    }
    return {};
}

}  // namespace

bool is_ptx(std::string_view text) {
    return past_comments(text).starts_with('.');
}

std::string_view ptx_version(std::string_view text) {
    return header_operand(text, ".version");
}

std::string_view ptx_target(std::string_view text) {
    return header_operand(text, ".target");
}

}  // namespace spillway
