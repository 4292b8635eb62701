#include "engine/worker/shared_users.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/text_file.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

/// The function that a variable is in, or else the variable itself.
std::string owner_of(const std::string& symbol) {
    std::string name = readable_signature(symbol);
    if (const auto end = name.rfind(")::"); end != std::string::npos)
        name = without_parameters(name.substr(0, end + 1));
    return unqualified_name(name);
}

std::set<std::string> owners_in(const Build& build) {
    std::set<std::string> owners;
    for (const auto line : split(build.ptx, '\n')) {
        if (!line.starts_with(".weak .shared") && !line.starts_with(".visible .shared")) continue;
        const auto declarator = before(before(line, "["), ";");
        owners.insert(owner_of(std::string(declarator.substr(declarator.rfind(' ') + 1))));
    }
    for (const Kernel& kernel : build.kernels) owners.erase(unqualified_name(kernel.name));
    return owners;
}

/// For each name, the functions that use it. A function is taken to last until the next __device__ or __global__.
void add_users(std::multimap<std::string, std::string>& users, std::string_view text) {
    std::string function;
    std::string_view previous;
    bool is_in_head = false;
    for (const Token& token : tokenize(text)) {
        if (token.text == "__device__" || token.text == "__global__") is_in_head = true;
        if (is_in_head && token.text == "(" && !previous.starts_with("__")) {
            function = previous;
            is_in_head = false;
        }
        if (!is_in_head && is_identifier(token.text)) users.emplace(token.text, function);
        previous = token.text;
    }
}

}  // namespace

std::set<std::string> names_sharing_memory(const Build& build, const Source& source) {
    std::set<std::string> names = owners_in(build);
    if (names.empty()) return names;
    std::multimap<std::string, std::string> users;
    for (const Header& header : local_headers(source, build.options.include_folders))
        add_users(users, header_text(source, header.path).value_or(""));
    for (std::vector open(names.begin(), names.end()); !open.empty();) {
        const auto [first, last] = users.equal_range(open.back());
        open.pop_back();
        for (auto user = first; user != last; ++user)
            if (is_identifier(user->second) && names.insert(user->second).second) open.push_back(user->second);
    }
    return names;
}

}  // namespace spillway
