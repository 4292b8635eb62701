#pragma once

#include <cstddef>
#include <utility>
#include <vector>

/// Where pause nodes go in a graph. Nodes are numbers here.
namespace spillway::recorder {

using GraphEdges = std::vector<std::pair<std::size_t, std::size_t>>;

/// The nodes in an order in which they can run, which is their own as far as the edges allow.
[[nodiscard]] std::vector<std::size_t> running_order(std::size_t nodes, const GraphEdges& edges);

/// Whether two of the `marked` nodes can run at the same time. Here and below, the nodes are in running order.
[[nodiscard]] bool can_run_together(const std::vector<bool>& marked, const GraphEdges& edges);

/// The edges to add for two pause nodes around each of `paused`, which is in order. Those around `paused[i]` have the
/// numbers `nodes + 2 * i` and one more. If `runs_alone`, no other node runs between the two.
[[nodiscard]] GraphEdges pause_edges(std::size_t nodes, const GraphEdges& edges, const std::vector<std::size_t>& paused,
                                     bool runs_alone);

}  // namespace spillway::recorder
