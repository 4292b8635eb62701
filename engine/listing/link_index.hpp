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
        std::size_t key = 0;  // a line of the PTX, or a hash of a file and a line
        int row = 0;
    };

    std::vector<Entry> by_source_;
    std::vector<Entry> by_ptx_;
};

}  // namespace spillway
