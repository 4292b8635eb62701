#include "engine/source/kernel_name.hpp"

#include <cstdlib>

#include <cxxabi.h>

#include "engine/base/text.hpp"

namespace spillway {

std::string readable_signature(const std::string& symbol) {
    // Relocatable code makes static functions unique with a prefix that changes from one compile to the next.
    const std::string mangled = symbol.starts_with("__nv_static_") ? "_Z" + std::string(after(symbol, "__Z")) : symbol;
    char* demangled =
        mangled.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr) : nullptr;
    if (demangled == nullptr) return symbol;
    std::string text = replace_all(demangled, "(anonymous namespace)::", "");
    std::free(demangled);
    if (text.starts_with("void ")) text.erase(0, 5);
    if (text.starts_with("_INTERNAL_")) text = std::string(after(text, "::"));
    return text;
}

std::string without_parameters(std::string_view signature) {
    int depth = 0;
    for (std::size_t i = signature.size(); signature.ends_with(')') && i-- > 0;) {
        if (signature[i] == ')') ++depth;
        if (signature[i] == '(' && --depth == 0) return std::string(signature.substr(0, i));
    }
    return std::string(signature);
}

std::string without_template_arguments(std::string_view name) {
    return std::string(trim(before(name, "<")));
}

std::string unqualified_name(const std::string& qualified) {
    const std::string name = without_template_arguments(qualified);
    return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace spillway
