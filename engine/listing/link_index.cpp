#include "engine/listing/link_index.hpp"

#include <algorithm>

namespace spillway {
namespace {

std::size_t key_of(const Location& location) {
    return std::hash<std::string>()(location.header) + static_cast<std::size_t>(location.line());
}

}  // namespace

LinkIndex::LinkIndex(const Listing& listing) {
    by_source_.reserve(listing.size());
    by_ptx_.reserve(listing.size());
    for (int row = 0; row < std::ssize(listing); ++row) {
        if (listing[row].kind != LineKind::instruction) continue;
        for (const Location& location : listing[row].locations()) by_source_.push_back({key_of(location), row});
        if (listing[row].ptx_line != 0) by_ptx_.push_back({static_cast<std::size_t>(listing[row].ptx_line), row});
    }
}

std::vector<int> LinkIndex::rows(const Link& link) const {
    std::vector<int> found;
    const auto add = [&](const std::vector<Entry>& entries, std::size_t wanted) {
        for (const auto& [key, row] : entries)
            if (key == wanted) found.push_back(row);
    };
    if (link.ptx_line != 0) add(by_ptx_, link.ptx_line);
    if (!link.locations.empty()) add(by_source_, key_of(link.locations.front()));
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
