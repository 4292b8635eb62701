#include "engine/source/kernel_name.hpp"

#include <cstdlib>

#include <fnmatch.h>

#include "engine/base/text.hpp"

// libiberty's, whose header GCC does not install. The C++ library has the same code, but that refuses a symbol of over
// 1,024 characters, as many of CUTLASS's are.
extern "C" char* cplus_demangle_v3(const char* mangled, int options);

namespace spillway {

std::string readable_signature(const std::string& symbol) {
    // Relocatable code makes static functions unique with a prefix that changes from one compile to the next.
    const std::string mangled = symbol.starts_with("__nv_static_") ? "_Z" + std::string(after(symbol, "__Z")) : symbol;
    constexpr int options = 1 | (1 << 4) | (1 << 18);  // DMGL_PARAMS, DMGL_TYPES and DMGL_NO_RECURSE_LIMIT
    constexpr std::size_t longest = 8192;              // it works on the stack
    char* demangled =
        mangled.starts_with("_Z") && mangled.size() <= longest ? cplus_demangle_v3(mangled.c_str(), options) : nullptr;
    if (demangled == nullptr) return symbol;
    std::string text = replace_all(demangled, "(anonymous namespace)::", "");
    std::free(demangled);
    if (text.starts_with("void ")) text.erase(0, 5);
    if (text.starts_with("_INTERNAL_")) text = std::string(after(text, "::"));
    return text;
}

std::string without_parameters(std::string_view signature) {
    int depth = 0;
    for (std::size_t i = signature.ends_with(')') ? signature.size() : 0; i-- > 0;) {
        if (signature[i] == ')') ++depth;
        if (signature[i] == '(' && --depth == 0) return std::string(signature.substr(0, i));
    }
    return std::string(signature);
}

std::string comparable_types(std::string_view types) {
    return replace_all(replace_all(replace_all(types, " const", ""), " restrict", ""), "long long", "long");
}

std::string without_template_arguments(std::string_view name) {
    return std::string(trim(before(name, "<")));
}

std::string unqualified_name(const std::string& qualified) {
    const std::string name = without_template_arguments(qualified);
    return name.substr(name.find_last_of(": ") + 1);
}

std::optional<std::vector<std::string>> parameter_types(const std::string& signature) {
    const std::size_t open = without_parameters(signature).size();
    if (open == signature.size()) return std::nullopt;
    std::vector<std::string> types(1);
    int depth = 0;
    for (const char c : signature.substr(open + 1, signature.size() - open - 2)) {
        depth += c == '<' || c == '(' ? 1 : c == '>' || c == ')' ? -1 : 0;
        if (c == ',' && depth == 0)
            types.emplace_back();
        else if (c != ' ' || !types.back().empty())
            types.back() += c;
    }
    return types;
}

Match match_kernel(std::string_view pattern, const std::string& symbol, const std::string& signature) {
    const std::string wanted = replace_all(pattern, " ", "");
    const std::string whole = replace_all(signature, " ", "");
    const std::string name = without_parameters(whole);
    const auto fits = [](const std::string& glob, const std::string& text) {
        return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
    };
    if (wanted == symbol || wanted == whole || wanted == name || fits(wanted, name) ||
        fits("*::" + wanted, "::" + without_template_arguments(name)))
        return Match::exact;
    return fits("*" + wanted + "*", name) ? Match::partial : Match::none;
}

std::string shortened_name(std::string_view name) {
    constexpr std::size_t start = 56;
    constexpr std::size_t end = 21;
    if (name.size() <= start + end + 3 || !is_printable_ascii(name)) return std::string(name);
    return fmt("{}...{}", name.substr(0, start), name.substr(name.size() - end));
}

}  // namespace spillway
