#include "engine/compile/options.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"

namespace spillway {
namespace {

std::string_view macro_name(const Define& define) {
    return before(define.name, "(");
}

bool is_macro_head(std::string_view head) {
    const auto is_in_list = [](char c) { return is_identifier_char(c) || std::string_view(", .").contains(c); };
    if (!head.contains('(') || !head.ends_with(')')) return is_identifier(head);
    head.remove_suffix(1);
    return is_identifier(before(head, "(")) && std::ranges::all_of(after(head, "("), is_in_list);
}

}  // namespace

Result<Define> parse_define(std::string_view text) {
    const auto name = trim(before(text, "="));
    if (!is_macro_head(name) || text.find_first_of("\r\n") != std::string_view::npos || text.ends_with('\\'))
        return bad_input(fmt("'{}' is not a define. Write NAME or NAME=VALUE, on one line.", text));
    return Define{std::string(name), text.contains('=') ? std::string(trim(after(text, "="))) : "1"};
}

std::string to_string(const std::vector<Define>& defines) {
    std::vector<std::string> parts;
    parts.reserve(defines.size());
    for (const Define& define : defines) parts.push_back(define.name + "=" + define.value);
    return join(parts, " ");
}

void set_defines(std::vector<Define>& defines, const std::vector<Define>& more) {
    for (const Define& define : more) {
        std::erase_if(defines, [&](const Define& old) { return macro_name(old) == macro_name(define); });
        defines.push_back(define);
    }
}

void define(CompileOptions& options, const Define& macro) {
    std::erase(options.flags, fmt("-U{}", macro_name(macro)));
    set_defines(options.defines, {macro});
}

void undefine(CompileOptions& options, const std::string& name) {
    std::erase_if(options.defines, [&](const Define& old) { return macro_name(old) == name; });
    if (!std::ranges::contains(options.flags, "-U" + name)) options.flags.push_back("-U" + name);
}

void add_options(CompileOptions& options, const CompileOptions& more) {
    const auto put_first = [](auto& list, const auto& first) { list.insert(list.begin(), first.begin(), first.end()); };
    if (more.compiler != Compiler::automatic) options.compiler = more.compiler;
    if (!more.standard.empty()) options.standard = more.standard;
    if (!more.link_commands.empty()) options.link_commands = more.link_commands;
    options.fast_math |= more.fast_math;
    options.relocatable |= more.relocatable;
    for (const Define& macro : more.defines) define(options, macro);
    put_first(options.include_folders, more.include_folders);
    put_first(options.system_folders, more.system_folders);
    for (const std::string& header : more.pre_includes)
        if (!std::ranges::contains(options.pre_includes, header)) options.pre_includes.push_back(header);
    for (const std::string& flag : more.flags) {
        if (flag.starts_with("-U"))
            undefine(options, flag.substr(2));
        else
            options.flags.push_back(flag);
    }
}

Result<> check_options(const CompileOptions& options) {
    for (const auto& flag : options.flags) SPILLWAY_TRY(check_flag(flag));
    for (const auto& define : options.defines) SPILLWAY_TRY(parse_define(define.name + "=" + define.value));
    for (const auto& header : options.pre_includes)
        if (header.empty() || header.find_first_of("\"\r\n") != std::string::npos)
            return bad_input(fmt("'{}' cannot be pre-included. Name a file with no quote or line break.", header));
    SPILLWAY_TRY(parse_arch(options.arch.name()));
    if (!options.standard.empty() && !(options.standard.starts_with("c++") && to_integer(options.standard.substr(3))))
        return bad_input(fmt("'{}' is not a language standard. Write one such as c++17 or c++20.", options.standard));
    if (options.cap && *options.cap < 1) return bad_input("A cap is a number of registers, 1 or more.");
    return {};
}

}  // namespace spillway
