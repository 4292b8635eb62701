#include "engine/job/configuration.hpp"

#include <limits>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

std::string listed(std::vector<std::string> parts, std::string_view separator) {
    std::erase(parts, "");
    return join(parts, separator);
}

}  // namespace

int cap_rank(Cap cap) {
    return cap.value_or(std::numeric_limits<int>::max());
}

std::string to_string(Cap cap) {
    return cap ? std::to_string(*cap) : "none";
}

std::string to_string(const Dim3& block) {
    if (block.z > 1) return fmt("{}x{}x{}", block.x, block.y, block.z);
    return block.y > 1 ? fmt("{}x{}", block.x, block.y) : std::to_string(block.x);
}

std::string program_label(const Configuration& configuration) {
    std::vector<std::string> parts{configuration.variant, to_string(configuration.defines)};
    for (const auto& [axis, value] : configuration.choices) parts.push_back(fmt("{}={}", axis, value));
    parts.push_back(to_string(configuration.edit));
    return escape_controls(listed(parts, " "));
}

std::string series_label(const Configuration& configuration) {
    return listed({program_label(configuration), configuration.block ? "block " + to_string(*configuration.block) : ""},
                  ", ");
}

std::string label_of(const Configuration& configuration) {
    return listed({series_label(configuration), configuration.cap ? fmt("cap {}", *configuration.cap) : "no cap",
                   configuration.padding_bytes > 0 ? format_bytes(configuration.padding_bytes) + " padding" : ""},
                  ", ");
}

}  // namespace spillway
