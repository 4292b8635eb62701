#include "engine/compile/option_text.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {

std::string options_text(CompileOptions options, Compiler compiler) {
    std::ranges::sort(options.defines, {}, &Define::name);
    std::vector<std::string> flags = code_flags(options, compiler);
    for (const auto& [name, value] : options.defines) flags.push_back(fmt("-D{}={}", name, value));
    return join(flags, " ");
}

}  // namespace spillway
