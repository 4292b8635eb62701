#include "engine/listing/link_index.hpp"

#include <algorithm>

namespace spillway {

LinkIndex::LinkIndex(const Listing& listing) {
    by_source_.reserve(listing.size());
    by_ptx_.reserve(listing.size());
    for (int row = 0; row < std::ssize(listing); ++row) {
        if (listing[row].kind != LineKind::instruction) continue;
        for (const int line : listing[row].source_lines) by_source_.push_back({line, row});
        if (listing[row].ptx_line != 0) by_ptx_.push_back({listing[row].ptx_line, row});
    }
}

std::vector<int> LinkIndex::rows(const Link& link) const {
    std::vector<int> found;
    const auto add = [&](const std::vector<Entry>& entries, int wanted) {
        for (const auto& [line, row] : entries)
            if (line == wanted) found.push_back(row);
    };
    if (link.ptx_line != 0) add(by_ptx_, link.ptx_line);
    if (!link.source_lines.empty()) add(by_source_, link.source_lines.front());
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
}

std::optional<int> LinkIndex::first(const Link& link) const {
    auto found = rows({.ptx_line = link.ptx_line});
    if (found.empty()) found = rows(link);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

}  // namespace spillway
