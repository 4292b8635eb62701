#include "engine/listing/alignment.hpp"

#include <algorithm>

namespace spillway {
namespace {

using Matches = std::vector<std::pair<std::size_t, std::size_t>>;
constexpr int most_edits = 1500;
constexpr int unreached = -1;

/// For each number of edits, how far into `a` each diagonal gets. Entry `i` is the diagonal with `i` deletions.
class PathSearch {
public:
    PathSearch(std::span<const int> a, std::span<const int> b) : a_(a), b_(b) {
        for (int edits = 0; edits <= most_edits && !is_done_; ++edits) extend(edits);
    }

    /// Appends the best path's matches, and gives its end.
    std::pair<int, int> trace(Matches& matches, std::pair<std::size_t, std::size_t> offset) const {
        int edits = static_cast<int>(reach_.size()) - 1;
        const auto progress = [&](int i) {
            return reach_[edits][i] == unreached ? -1 : reach_[edits][i] + y_of(reach_[edits][i], edits, i);
        };
        int i = 0;
        for (int other = 1; other <= edits; ++other)
            if (progress(other) > progress(i)) i = other;
        const std::pair end{reach_[edits][i], y_of(reach_[edits][i], edits, i)};

        const std::size_t first = matches.size();
        for (; edits >= 0; --edits) {
            const auto [start, previous] = start_of(edits, i);
            for (int x = reach_[edits][i] - 1; x >= start; --x)
                matches.emplace_back(offset.first + x, offset.second + y_of(x, edits, i));
            i = previous;
        }
        std::reverse(matches.begin() + static_cast<std::ptrdiff_t>(first), matches.end());
        return end;
    }

private:
    static int y_of(int x, int edits, int deletions) { return x - deletions + (edits - deletions); }

    /// Where a diagonal's run of matches starts, and the entry that it comes from.
    [[nodiscard]] std::pair<int, int> start_of(int edits, int i) const {
        if (edits == 0) return {0, 0};
        const auto& last = reach_[edits - 1];
        const bool can_delete = i > 0 && last[i - 1] != unreached && last[i - 1] < std::ssize(a_);
        const bool can_insert = i < edits && last[i] != unreached && y_of(last[i], edits, i) <= std::ssize(b_);
        if (can_delete && (!can_insert || last[i - 1] >= last[i])) return {last[i - 1] + 1, i - 1};
        return {can_insert ? last[i] : unreached, i};
    }

    void extend(int edits) {
        std::vector<int> reach(edits + 1);
        for (int i = 0; i <= edits; ++i) {
            int& x = reach[i] = start_of(edits, i).first;
            if (x == unreached) continue;
            while (x < std::ssize(a_) && y_of(x, edits, i) < std::ssize(b_) && a_[x] == b_[y_of(x, edits, i)]) ++x;
            is_done_ |= x == std::ssize(a_) && y_of(x, edits, i) == std::ssize(b_);
        }
        reach_.push_back(std::move(reach));
    }

    std::span<const int> a_;
    std::span<const int> b_;
    std::vector<std::vector<int>> reach_;
    bool is_done_ = false;
};

}  // namespace

Matches common_subsequence(std::span<const int> a, std::span<const int> b) {
    Matches matches;
    for (std::size_t x = 0, y = 0; x < a.size() && y < b.size();) {
        const auto [across, down] = PathSearch(a.subspan(x), b.subspan(y)).trace(matches, {x, y});
        x += across;
        y += down;
    }
    return matches;
}

}  // namespace spillway
