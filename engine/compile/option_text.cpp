#include "engine/compile/option_text.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"

namespace spillway {

std::string options_text(CompileOptions options, Compiler compiler) {
    std::ranges::sort(options.defines, {}, &Define::name);
    std::vector<std::string> flags = code_flags(options, compiler);
    for (const auto& [name, value] : options.defines) flags.push_back(fmt("-D{}={}", name, value));
    for (const fs::path header : options.pre_includes) flags.push_back("-include=" + header.filename().string());
    return join(flags, " ");
}

}  // namespace spillway
