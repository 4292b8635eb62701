#pragma once

#include "engine/recorder/graph_pause.hpp"
#include "engine/recorder/graph_shape.hpp"
#include "engine/recorder/kernel_log.hpp"
#include "engine/recorder/program_state.hpp"

namespace spillway::recorder {

/// A kernel node as it will run, or a node that allocates or frees memory.
struct GraphStep {
    std::optional<KernelLaunch> launch;
    NodePauses* pauses = nullptr;  // null if it cannot be recorded
    MemoryRange memory;            // with no bytes if it is freed
};

/// The program's executable graphs. While one is instantiated or updated, its graph has pause nodes of ours around the
/// kernel nodes that may be recorded. Any thread may call it.
class Graphs {
public:
    Graphs(ProgramState& program, KernelLog& log, bool names_kernel)
        : program_(program), log_(log), names_kernel_(names_kernel) {}

    void before_call(CUpti_CallbackId function, const void* parameters);
    void after_call(CUpti_CallbackId function, const void* parameters, bool has_succeeded);

    void forget_contexts();

    /// In running order, with those of child graphs.
    [[nodiscard]] std::vector<GraphStep> steps_of(CUgraphExec executable);

private:
    struct Node;
    struct Graph {
        CUgraph handle = nullptr;
        std::vector<Node> nodes;  // in running order
        GraphEdges edges;
        bool pauses_alone = false;
        std::vector<CUgraphNode> added;  // our pause nodes, while they are in it
    };
    struct Node {
        CUgraphNode handle = nullptr;
        GraphStep step;
        bool is_enabled = true;
        std::vector<Graph> child;  // one or none
    };

    [[nodiscard]] Graph read(CUgraph handle);
    [[nodiscard]] std::optional<KernelLaunch> read_kernel(CUgraphNode node);
    void choose_pauses(Graph& graph, std::map<std::string, std::vector<LaunchConfig>>& chosen, std::size_t& count);
    void add_pauses(Graph& graph);
    void remove_pauses(Graph& graph);
    void set_kernel(Node* node, const auto& parameters);
    /// The graph that a call replaces, or null.
    [[nodiscard]] Graph* updated_by(CUpti_CallbackId function, const void* parameters);
    [[nodiscard]] Node* find(CUgraphExec executable, CUgraphNode handle);
    static void take_pauses(Graph& graph, const Graph& old);
    static void take_handles(Graph& graph, const Graph& old);

    ProgramState& program_;
    KernelLog& log_;
    bool names_kernel_;

    std::mutex mutex_;
    std::map<CUgraphExec, Graph> executables_;
    std::map<std::thread::id, Graph> in_call_;
    std::map<CUgraph, Graph> with_our_nodes_;  // the driver destroys no node of a graph that allocates memory
    GraphPauses pauses_;
};

}  // namespace spillway::recorder
