#include "engine/source/includes.hpp"

#include "engine/base/text.hpp"

namespace spillway {

std::optional<fs::path> resolve_include(std::string_view directive, const fs::path& beside,
                                        const std::vector<fs::path>& folders) {
    directive = trim(directive.substr(1));
    if (!directive.starts_with("include")) return std::nullopt;
    const std::string_view operand = trim(after(directive, "include"));
    if (operand.empty()) return std::nullopt;
    const std::string_view name = before(operand.substr(1), operand[0] == '<' ? ">" : "\"");
    const auto is_taken = [](const fs::path& path) {  // compilers pass over a folder, but would read from a pipe
        std::error_code error;
        const auto status = fs::status(path, error);
        return fs::exists(status) && !fs::is_directory(status);
    };
    if (is_taken(beside / name)) return (beside / name).lexically_normal();
    for (const auto& folder : folders)
        if (is_taken(folder / name)) return (folder / name).lexically_normal();
    return std::nullopt;
}

}  // namespace spillway
