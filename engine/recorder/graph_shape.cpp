#include "engine/recorder/graph_shape.hpp"

#include <algorithm>
#include <set>

namespace spillway::recorder {

std::vector<std::size_t> running_order(std::size_t nodes, const GraphEdges& edges) {
    std::vector<std::vector<std::size_t>> successors(nodes);
    std::vector<int> awaited(nodes);
    for (const auto& [from, to] : edges) {
        successors[from].push_back(to);
        ++awaited[to];
    }
    std::set<std::size_t> ready;
    for (std::size_t node = 0; node < nodes; ++node)
        if (awaited[node] == 0) ready.insert(node);
    std::vector<std::size_t> order;
    while (!ready.empty())
        for (const std::size_t next : successors[order.emplace_back(ready.extract(ready.begin()).value())])
            if (--awaited[next] == 0) ready.insert(next);
    return order;
}

/// They cannot if each has the one before it among its ancestors.
bool can_run_together(const std::vector<bool>& marked, const GraphEdges& edges) {
    std::vector<std::vector<std::size_t>> predecessors(marked.size());
    for (const auto& [from, to] : edges) predecessors[to].push_back(from);
    std::vector<std::size_t> marked_until(marked.size());  // in a node's longest line of ancestors, with itself
    for (std::size_t node = 0, seen = 0; node < marked.size(); ++node) {
        for (const std::size_t from : predecessors[node])
            marked_until[node] = std::max(marked_until[node], marked_until[from]);
        if (marked[node] && ++marked_until[node] != ++seen) return true;
    }
    return false;
}

GraphEdges pause_edges(std::size_t nodes, const GraphEdges& edges, const std::vector<std::size_t>& paused,
                       bool runs_alone) {
    const auto pauses_before = [&](std::size_t node) -> std::size_t {
        return std::ranges::lower_bound(paused, node) - paused.begin();
    };
    const auto is_paused = [&](std::size_t node) { return std::ranges::binary_search(paused, node); };
    const auto before = [&](std::size_t pause) { return nodes + (2 * pause); };
    const auto after = [&](std::size_t pause) { return before(pause) + 1; };
    std::set<std::pair<std::size_t, std::size_t>> added;
    for (std::size_t i = 0; i < paused.size(); ++i) {
        added.emplace(before(i), paused[i]);
        added.emplace(paused[i], after(i));
        if (runs_alone && i > 0) added.emplace(after(i - 1), before(i));
    }
    std::vector<bool> is_first(nodes, true);  // among the nodes between two paused ones
    std::vector<bool> is_last(nodes, true);
    for (const auto& [from, to] : edges) {
        if (!runs_alone && is_paused(to)) added.emplace(from, before(pauses_before(to)));
        if (!runs_alone && is_paused(from)) added.emplace(after(pauses_before(from)), to);
        if (!is_paused(from) && !is_paused(to) && pauses_before(from) == pauses_before(to))
            is_last[from] = is_first[to] = false;
    }
    for (std::size_t node = 0; runs_alone && node < nodes; ++node) {
        const std::size_t earlier = pauses_before(node);
        if (is_paused(node)) continue;
        if (is_first[node] && earlier > 0) added.emplace(after(earlier - 1), node);
        if (is_last[node] && earlier < paused.size()) added.emplace(node, before(earlier));
    }
    return {added.begin(), added.end()};
}

}  // namespace spillway::recorder
