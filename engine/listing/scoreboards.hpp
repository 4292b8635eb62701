#pragma once

#include "engine/listing/flow.hpp"

namespace spillway {

/// Which instructions of a SASS listing wait for which, along every path. Rows come in rising order.
class Scoreboards {
public:
    /// The listing must outlive it.
    explicit Scoreboards(const Listing& sass);

    /// The instructions that `row` waits for.
    [[nodiscard]] std::vector<std::size_t> producers_of(std::size_t row) const;
    /// The instructions that are the first to wait for `row`.
    [[nodiscard]] std::vector<std::size_t> consumers_of(std::size_t row) const;

private:
    /// The rows that are `wanted` for one of `scoreboards`, up to a wait that clears it.
    [[nodiscard]] std::vector<std::size_t> follow(std::size_t start, ScoreboardSet scoreboards, const Edges& edges,
                                                  const std::vector<ScoreboardSet>& wanted) const;

    const Listing& sass_;
    Edges next_;
    Edges previous_;
    std::vector<ScoreboardSet> set_;
    std::vector<ScoreboardSet> awaited_;
};

}  // namespace spillway
