#include "engine/listing/scoreboards.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "engine/base/text.hpp"
#include "engine/listing/control.hpp"

namespace spillway {

Scoreboards::PackedEdges::PackedEdges(const Edges& edges) {
    for (const auto& own : edges) {
        rows.insert(rows.end(), own.begin(), own.end());
        starts.push_back(static_cast<std::uint32_t>(rows.size()));
    }
}

Scoreboards::Scoreboards(const Listing& sass) : sass_(sass), next_(successors(sass)), previous_(predecessors(sass)) {
    std::ranges::transform(sass, std::back_inserter(set_), scoreboards_set_by);
    std::ranges::transform(sass, std::back_inserter(awaited_), awaited_scoreboards);
}

std::vector<std::size_t> Scoreboards::producers_of(std::size_t row) const {
    return follow(row, awaited_.at(row), previous_, set_);
}

std::vector<std::size_t> Scoreboards::consumers_of(std::size_t row) const {
    return follow(row, set_.at(row), next_, awaited_);
}

std::vector<std::size_t> Scoreboards::follow(std::size_t start, ScoreboardSet scoreboards, const PackedEdges& edges,
                                             const std::vector<ScoreboardSet>& wanted) const {
    std::set<std::size_t> found;
    for (int number = 0; number < scoreboard_count; ++number) {
        if (!scoreboards[number]) continue;
        std::unordered_set<std::size_t> seen;
        for (std::vector<std::size_t> open(edges.of(start).begin(), edges.of(start).end()); !open.empty();) {
            const std::size_t row = open.back();
            open.pop_back();
            if (!seen.insert(row).second) continue;
            if (wanted[row][number]) found.insert(row);
            // A DEPBAR lets some stay unfinished, unless its count is 0.
            const bool clears = awaited_[row][number] &&
                                (sass_[row].control->waits[number] || !sass_[row].text.contains(fmt("SB{},", number)) ||
                                 sass_[row].text.contains(", 0x0"));
            if (!clears) std::ranges::copy(edges.of(row), std::back_inserter(open));
        }
    }
    return {found.begin(), found.end()};
}

}  // namespace spillway
