#include "engine/recorder/graphs.hpp"

#include <ranges>

namespace spillway::recorder {
namespace {

struct Instantiation {
    CUgraphExec* executable = nullptr;
    CUgraph graph = nullptr;
    std::uint64_t flags = 0;
};

std::optional<Instantiation> instantiation_in(CUpti_CallbackId function, const void* parameters) {
    switch (function) {
        case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate:
        case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2: {
            const auto& call = *static_cast<const cuGraphInstantiate_v2_params*>(parameters);
            return Instantiation{call.phGraphExec, call.hGraph};
        }
        case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags: {
            const auto& call = *static_cast<const cuGraphInstantiateWithFlags_params*>(parameters);
            return Instantiation{call.phGraphExec, call.hGraph, call.flags};
        }
        case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams:
        case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz: {
            const auto& call = *static_cast<const cuGraphInstantiateWithParams_params*>(parameters);
            return Instantiation{call.phGraphExec, call.hGraph,
                                 call.instantiateParams != nullptr ? call.instantiateParams->flags : 0};
        }
        default: return std::nullopt;
    }
}

/// The graph that an executable graph, or one of its child graphs, is updated from. Null for any other call.
CUgraph update_in(CUpti_CallbackId function, const void* parameters) {
    if (function == CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate ||
        function == CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2)
        return static_cast<const cuGraphExecUpdate_v2_params*>(parameters)->hGraph;
    if (function == CUPTI_DRIVER_TRACE_CBID_cuGraphExecChildGraphNodeSetParams)
        return static_cast<const cuGraphExecChildGraphNodeSetParams_params*>(parameters)->childGraph;
    if (function != CUPTI_DRIVER_TRACE_CBID_cuGraphExecNodeSetParams) return nullptr;
    const CUgraphNodeParams* node = static_cast<const cuGraphExecNodeSetParams_params*>(parameters)->nodeParams;
    return node != nullptr && node->type == CU_GRAPH_NODE_TYPE_GRAPH ? node->graph.graph : nullptr;
}

/// From any version of a kernel node's parameters.
Result<KernelLaunch> node_launch(ProgramState& program, const auto& node) {
    LaunchCall call{node.func, config_in(node), nullptr, node.kernelParams, node.extra};
    CUcontext context = nullptr;
    if constexpr (requires { node.kern; }) {
        if (call.kernel == nullptr) call.kernel = reinterpret_cast<CUfunction>(node.kern);
        if (node.func == nullptr) context = node.ctx;
    }
    if (context == nullptr) api().cuCtxGetCurrent(&context);
    return program.launch_of(call, context);
}

}  // namespace

std::optional<KernelLaunch> Graphs::read_kernel(CUgraphNode node) {
    CUDA_KERNEL_NODE_PARAMS parameters{};
    if (api().cuGraphKernelNodeGetParams(node, &parameters) != CUDA_SUCCESS) return std::nullopt;
    const CurrentContext current(parameters.ctx);
    auto launch = node_launch(program_, parameters);
    if (!launch) return std::nullopt;
    LaunchConfig& config = launch->config;
    for (const auto id :
         {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
          CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
          CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT})
        if (CUlaunchAttributeValue value{}; api().cuGraphKernelNodeGetAttribute(node, id, &value) == CUDA_SUCCESS)
            add_attribute(config, id, value);
    // A node also gives a value for what was never set.
    if (config.cluster == Dim3{}) config.cluster.reset();
    if (config.cluster_scheduling == 0) config.cluster_scheduling.reset();
    if (config.carveout == 0) config.carveout.reset();
    return std::move(*launch);
}

Graphs::Graph Graphs::read(CUgraph handle) {
    if (const auto kept = with_our_nodes_.find(handle); kept != with_our_nodes_.end()) {
        Graph graph = kept->second;
        for (Node& node : graph.nodes)
            if (node.step.launch) node.step.launch = read_kernel(node.handle);
        return graph;
    }
    Graph graph{handle};
    std::size_t count = 0;
    std::size_t edge_count = 0;
    if (api().cuGraphGetNodes(handle, nullptr, &count) != CUDA_SUCCESS || count == 0 ||
        api().graph_edges(handle, nullptr, nullptr, nullptr, &edge_count) != CUDA_SUCCESS)
        return graph;
    std::vector<CUgraphNode> handles(count);
    std::vector<CUgraphNode> from(edge_count);
    std::vector<CUgraphNode> to(edge_count);
    std::vector<CUgraphEdgeData> data(edge_count);  // without it the driver refuses a graph whose edges have any
    if (api().cuGraphGetNodes(handle, handles.data(), &count) != CUDA_SUCCESS ||
        (edge_count > 0 && api().graph_edges(handle, from.data(), to.data(), data.data(), &edge_count) != CUDA_SUCCESS))
        return graph;
    const auto edges_among = [&](const std::vector<CUgraphNode>& nodes) {
        std::map<CUgraphNode, std::size_t> numbers;
        for (CUgraphNode node : nodes) numbers.emplace(node, numbers.size());
        GraphEdges edges;
        for (const auto [first, second] : std::views::zip(from, to))
            edges.emplace_back(numbers[first], numbers[second]);
        return edges;
    };
    std::vector<CUgraphNode> ordered;
    for (const std::size_t i : running_order(count, edges_among(handles))) ordered.push_back(handles[i]);
    if (ordered.size() != count) return graph;  // the driver will refuse its cycle
    graph.edges = edges_among(ordered);

    for (CUgraphNode each : ordered) {
        Node& node = graph.nodes.emplace_back(each);
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        api().cuGraphNodeGetType(each, &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL) node.step.launch = read_kernel(each);
        if (CUgraph child = nullptr;
            type == CU_GRAPH_NODE_TYPE_GRAPH && api().cuGraphChildGraphNodeGetGraph(each, &child) == CUDA_SUCCESS)
            node.child.push_back(read(child));
        // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver fills it
        if (CUDA_MEM_ALLOC_NODE_PARAMS memory{};
            type == CU_GRAPH_NODE_TYPE_MEM_ALLOC && api().cuGraphMemAllocNodeGetParams(each, &memory) == CUDA_SUCCESS)
            node.step.memory = {memory.dptr, memory.bytesize};
        if (CUdeviceptr freed = 0;
            type == CU_GRAPH_NODE_TYPE_MEM_FREE && api().cuGraphMemFreeNodeGetParams(each, &freed) == CUDA_SUCCESS)
            node.step.memory = {freed};
    }
    return graph;
}

/// Each pause node costs every launch of the graph some microseconds, so a kernel gets them at a few nodes that differ.
void Graphs::choose_pauses(Graph& graph, std::map<std::string, std::vector<LaunchConfig>>& chosen, std::size_t& count) {
    constexpr std::size_t most_paused = 256;
    if (with_our_nodes_.contains(graph.handle)) return;
    std::vector<bool> may_wait;
    for (Node& node : graph.nodes) {
        for (Graph& child : node.child) choose_pauses(child, chosen, count);
        const auto& launch = node.step.launch;
        may_wait.push_back(launch ? launch->may_be_resident() : !node.child.empty());
        if (!launch || count == most_paused || !log_.matches(launch->kernel->symbol)) continue;
        std::vector<LaunchConfig>& configs = chosen[launch->kernel->symbol];
        if (!names_kernel_ &&
            (configs.size() == max_recorded_launches || std::ranges::contains(configs, launch->config)))
            continue;
        configs.push_back(launch->config);
        node.step.pauses = pauses_.make(launch->kernel->context);
        ++count;
    }
    // Kernels in parallel branches may wait for each other.
    graph.pauses_alone = names_kernel_ || !can_run_together(may_wait, graph.edges);
}

/// An update must have the topology that was instantiated.
void Graphs::take_pauses(Graph& graph, const Graph& old) {
    if (graph.nodes.size() != old.nodes.size()) return;
    graph.pauses_alone = old.pauses_alone;
    for (auto [node, then] : std::views::zip(graph.nodes, old.nodes)) {
        node.step.pauses = then.step.pauses;
        for (auto [child, old_child] : std::views::zip(node.child, then.child)) take_pauses(child, old_child);
    }
}

/// The program goes on naming an executable graph's nodes by those that it was instantiated from.
void Graphs::take_handles(Graph& graph, const Graph& old) {
    for (auto [node, then] : std::views::zip(graph.nodes, old.nodes)) {
        node.handle = then.handle;
        node.is_enabled = then.is_enabled;
        for (auto [child, old_child] : std::views::zip(node.child, then.child)) take_handles(child, old_child);
    }
}

void Graphs::add_pauses(Graph& graph) {
    if (with_our_nodes_.contains(graph.handle)) return;
    std::vector<CUgraphNode> handles;
    std::vector<std::size_t> paused;
    bool is_added = true;
    for (Node& node : graph.nodes) {
        for (Graph& child : node.child) add_pauses(child);
        handles.push_back(node.handle);
        if (node.step.pauses == nullptr) continue;
        paused.push_back(handles.size() - 1);
        const CurrentContext current(node.step.launch ? node.step.launch->kernel->context : nullptr);
        for (GraphPause* pause : {&node.step.pauses->before, &node.step.pauses->after})
            is_added &= graph.added.emplace_back(pause->add_to(graph.handle)) != nullptr;
    }
    if (paused.empty()) return;
    log_.note_graph_pauses();
    handles.insert(handles.end(), graph.added.begin(), graph.added.end());
    for (const auto& [from, to] : pause_edges(graph.nodes.size(), graph.edges, paused, graph.pauses_alone))
        is_added =
            is_added && api().add_graph_edges(graph.handle, &handles[from], &handles[to], nullptr, 1) == CUDA_SUCCESS;
    if (is_added) return;
    for (Node& node : graph.nodes) node.step.pauses = nullptr;
    remove_pauses(graph);
}

void Graphs::remove_pauses(Graph& graph) {
    for (Node& node : graph.nodes)
        for (Graph& child : node.child) remove_pauses(child);
    bool is_removed = true;
    for (CUgraphNode node : std::exchange(graph.added, {}))
        is_removed &= node == nullptr || api().cuGraphDestroyNode(node) == CUDA_SUCCESS;
    if (!is_removed) with_our_nodes_[graph.handle] = graph;
}

Graphs::Node* Graphs::find(CUgraphExec executable, CUgraphNode handle) {
    const auto found = executables_.find(executable);
    for (std::vector waiting(found != executables_.end() ? 1 : 0,
                             found != executables_.end() ? &found->second : nullptr);
         !waiting.empty();) {
        Graph* graph = waiting.back();
        waiting.pop_back();
        for (Node& node : graph->nodes) {
            if (node.handle == handle) return &node;
            for (Graph& child : node.child) waiting.push_back(&child);
        }
    }
    return nullptr;
}

/// Each of those calls has the executable graph first, and one for a child graph has its node next.
Graphs::Graph* Graphs::updated_by(CUpti_CallbackId function, const void* parameters) {
    if (function == CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate ||
        function == CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2) {
        const auto found = executables_.find(static_cast<const cuGraphExecUpdate_v2_params*>(parameters)->hGraphExec);
        return found != executables_.end() ? &found->second : nullptr;
    }
    const auto& call = *static_cast<const cuGraphExecNodeSetParams_params*>(parameters);
    Node* node = find(call.hGraphExec, call.hNode);
    return node != nullptr && !node->child.empty() ? node->child.data() : nullptr;
}

void Graphs::set_kernel(Node* node, const auto& parameters) {
    if (node == nullptr || !node->step.launch) return;
    const CurrentContext current(node->step.launch->kernel->context);
    auto launch = node_launch(program_, parameters);
    LaunchConfig config = node->step.launch->config;  // its attributes stay
    if (!launch) return node->step.launch.reset();
    std::tie(config.grid, config.block, config.shared_bytes) =
        std::tie(launch->config.grid, launch->config.block, launch->config.shared_bytes);
    node->step.launch = {launch->kernel, config, std::move(launch->parameters)};
}

void Graphs::before_call(CUpti_CallbackId function, const void* parameters) {
    const std::scoped_lock lock(mutex_);
    Graph graph;
    if (const auto made = instantiation_in(function, parameters)) {
        if ((made->flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0) return;  // no call tells of its launches
        graph = read(made->graph);
        std::map<std::string, std::vector<LaunchConfig>> chosen;
        std::size_t count = 0;
        choose_pauses(graph, chosen, count);
    } else if (CUgraph from = update_in(function, parameters);
               from != nullptr && updated_by(function, parameters) != nullptr) {
        graph = read(from);
        if (!with_our_nodes_.contains(from)) take_pauses(graph, *updated_by(function, parameters));
    } else {
        return;
    }
    add_pauses(graph);
    in_call_[std::this_thread::get_id()] = std::move(graph);
}

void Graphs::after_call(CUpti_CallbackId function, const void* parameters, bool has_succeeded) {
    const std::scoped_lock lock(mutex_);
    auto changed = in_call_.extract(std::this_thread::get_id());
    if (changed) remove_pauses(changed.mapped());
    if (!has_succeeded) return;
    if (const auto made = instantiation_in(function, parameters); made && changed) {
        executables_[*made->executable] = std::move(changed.mapped());
    } else if (Graph* old = changed ? updated_by(function, parameters) : nullptr) {
        take_handles(changed.mapped(), *old);
        *old = std::move(changed.mapped());
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams) {
        const auto& call = *static_cast<const cuGraphExecKernelNodeSetParams_params*>(parameters);
        set_kernel(find(call.hGraphExec, call.hNode), *call.nodeParams);
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams_v2) {
        const auto& call = *static_cast<const cuGraphExecKernelNodeSetParams_v2_params*>(parameters);
        set_kernel(find(call.hGraphExec, call.hNode), *call.nodeParams);
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuGraphExecNodeSetParams) {
        const auto& call = *static_cast<const cuGraphExecNodeSetParams_params*>(parameters);
        if (call.nodeParams->type == CU_GRAPH_NODE_TYPE_KERNEL)
            set_kernel(find(call.hGraphExec, call.hNode), call.nodeParams->kernel);
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetEnabled) {
        const auto& call = *static_cast<const cuGraphNodeSetEnabled_params*>(parameters);
        if (Node* node = find(call.hGraphExec, call.hNode)) node->is_enabled = call.isEnabled != 0;
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy) {
        executables_.erase(static_cast<const cuGraphExecDestroy_params*>(parameters)->hGraphExec);
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuGraphDestroy) {
        with_our_nodes_.erase(static_cast<const cuGraphDestroy_params*>(parameters)->hGraph);
    }
}

void Graphs::forget_contexts() {
    const std::scoped_lock lock(mutex_);
    pauses_.forget_contexts();
}

std::vector<GraphStep> Graphs::steps_of(CUgraphExec executable) {
    const std::scoped_lock lock(mutex_);
    std::vector<GraphStep> steps;
    const auto add = [&](this const auto& self, const Graph& graph) -> void {
        for (const Node& node : graph.nodes) {
            for (const Graph& child : node.child) self(child);
            if (node.is_enabled && (node.step.launch || node.step.memory.address != 0)) steps.push_back(node.step);
        }
    };
    if (const auto found = executables_.find(executable); found != executables_.end()) add(found->second);
    return steps;
}

}  // namespace spillway::recorder
