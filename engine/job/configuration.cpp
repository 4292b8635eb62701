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

std::optional<std::size_t> block_axis_index(std::string_view name) {
    const std::size_t index =
        name.size() == 7 && name.starts_with("block_") ? std::string_view("xyz").find(name.back()) : 3;
    return index < 3 ? std::optional(index) : std::nullopt;
}

std::vector<AxisChoice> parameters_of(const Configuration& configuration) {
    std::vector<AxisChoice> all;
    if (!configuration.variant.empty()) all.push_back({"variant", configuration.variant});
    for (const auto& [name, value] : configuration.defines) all.push_back({name, value});
    std::ranges::copy(configuration.choices, std::back_inserter(all));
    if (const auto& block = configuration.block)
        for (const auto& [name, size] : {std::pair{"block_x", block->x}, {"block_y", block->y}, {"block_z", block->z}})
            all.push_back({name, std::to_string(size)});
    all.push_back({"cap", to_string(configuration.cap)});
    return all;
}

}  // namespace spillway
