#pragma once

#include <map>

#include "engine/compile/build.hpp"
#include "engine/device/launch_config.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/table/json_values.hpp"

/// The pieces that Spillway's JSON outputs share. Their keys are a contract: add, never rename.
namespace spillway {

inline constexpr int json_format = 1;

[[nodiscard]] inline Json dim3_json(const Dim3& sizes) {
    return {sizes.x, sizes.y, sizes.z};
}

/// Adds the keys of `known`, with their values or with null.
void merge(Json& object, const Json& known, bool is_known);

/// Throws if it is damaged.
[[nodiscard]] Location read_location(const Json& object);

/// A list with one entry for each line of the source, which takes in the header code that was inlined there and lists
/// it under `parts`. Code that no line of the source leads to has entries of its own. `join` adds an item to a sum, or
/// gives false if they are to stay apart.
template <class Item>
[[nodiscard]] Json by_source_line(const std::vector<Item>& items, const auto& figures_of, const auto& join) {
    const auto entry_for = [&](const Item& item) {
        Json entry = location_json(item.location);
        entry.update(figures_of(item));
        return entry;
    };
    std::vector<std::pair<Item, std::vector<const Item*>>> sums;
    std::multimap<int, std::size_t> by_line;
    for (const Item& item : items) {
        const int line = item.location.source_line;
        auto [sum, end] = by_line.equal_range(line);
        while (sum != end && !join(sums[sum->second].first, item)) ++sum;
        if (sum == end && line > 0) by_line.emplace(line, sums.size());
        (sum == end ? sums.emplace_back(item, std::vector<const Item*>()) : sums[sum->second]).second.push_back(&item);
    }
    Json list = Json::array();
    for (auto& [sum, parts] : sums) {
        if (parts.size() > 1) sum.location = {sum.location.source_line};
        list.push_back(entry_for(sum));
        if (parts.size() > 1)
            for (const Item* part : parts) list.back()["parts"].push_back(entry_for(*part));
    }
    return list;
}

[[nodiscard]] Json defines_json(const std::vector<Define>& defines);
[[nodiscard]] Json local_uses_json(const std::vector<LocalUse>& uses);
[[nodiscard]] Json diagnostics_json(const std::vector<Diagnostic>& diagnostics);

/// What went wrong while JSON was read, without the library's own code for it.
[[nodiscard]] std::string_view cause_of(const std::exception& error);

/// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_text(const Json& json);

}  // namespace spillway
