#include "engine/sweep/recipe.hpp"

#include "engine/base/text.hpp"

namespace spillway {
namespace {

std::string listed(std::vector<std::string> parts, std::string_view separator) {
    std::erase(parts, "");
    return join(parts, separator);
}

}  // namespace

std::string to_string(Cap cap) {
    return cap ? std::to_string(*cap) : "none";
}

std::string to_string(const Dim3& block) {
    if (block.z > 1) return fmt("{}x{}x{}", block.x, block.y, block.z);
    return block.y > 1 ? fmt("{}x{}", block.x, block.y) : std::to_string(block.x);
}

std::string program_label(const Recipe& recipe) {
    return escape_controls(listed({recipe.variant, to_string(recipe.defines), to_string(recipe.edit)}, " "));
}

std::string series_label(const Recipe& recipe) {
    return listed({program_label(recipe), recipe.block ? "block " + to_string(*recipe.block) : ""}, ", ");
}

std::string label_of(const Recipe& recipe) {
    return listed({series_label(recipe), recipe.cap ? fmt("cap {}", *recipe.cap) : "no cap",
                   recipe.padding_bytes > 0 ? format_bytes(recipe.padding_bytes) + " unused" : ""},
                  ", ");
}

}  // namespace spillway
