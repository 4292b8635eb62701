#pragma once

#include "engine/listing/listing.hpp"

namespace spillway {

/// Finds the rows of a link without reading every line, which takes too long in a long listing.
class LinkIndex {
public:
    LinkIndex() = default;
    explicit LinkIndex(const Listing& listing);

    /// In rising order.
    [[nodiscard]] std::vector<int> rows(const Link& link) const;
    /// The first of the most closely linked.
    [[nodiscard]] std::optional<int> first(const Link& link) const;

private:
    struct Entry {
        int line = 0;
        int row = 0;
    };

    std::vector<Entry> by_source_;
    std::vector<Entry> by_ptx_;
};

}  // namespace spillway
