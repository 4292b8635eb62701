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
    /// The same as `Edges`, in a tenth of the memory.
    struct PackedEdges {
        explicit PackedEdges(const Edges& edges);
        [[nodiscard]] std::span<const std::uint32_t> of(std::size_t row) const {
            return std::span(rows).subspan(starts[row], starts[row + 1] - starts[row]);
        }

        std::vector<std::uint32_t> starts{0};
        std::vector<std::uint32_t> rows;
    };

    /// The rows that are `wanted` for one of `scoreboards`, up to a wait that clears it.
    [[nodiscard]] std::vector<std::size_t> follow(std::size_t start, ScoreboardSet scoreboards,
                                                  const PackedEdges& edges,
                                                  const std::vector<ScoreboardSet>& wanted) const;

    const Listing& sass_;
    PackedEdges next_;
    PackedEdges previous_;
    std::vector<ScoreboardSet> set_;
    std::vector<ScoreboardSet> awaited_;
};

}  // namespace spillway
