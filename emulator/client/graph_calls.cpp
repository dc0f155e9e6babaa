// Building, inspecting and updating graphs.
#include <algorithm>

#include "client/graph.hpp"
#include "client/modules.hpp"

using namespace cudalab::client;
using namespace cudalab::protocol;

namespace {

using Node = cudaGraphNode_t;

cudaError_t checked(Operation& operation) {
    operation.caller.origin = Origin::capture;
    return returned(perform(operation, defaultStream));
}

cudaError_t addNode(Node* node, cudaGraph_t graph, const Node* dependencies, size_t count, cudaGraphNodeType type,
                    Operation operation) {
    if (node == nullptr || graph == nullptr || (dependencies == nullptr && count > 0))
        return returned(cudaErrorInvalidValue);
    const std::span after(dependencies, count);
    for (Node dependency : after)
        if (std::ranges::none_of(graph->nodes.rbegin(), graph->nodes.rend(),
                                 [&](const auto& own) { return own.get() == dependency; }))
            return returned(cudaErrorInvalidValue);
    if (const cudaError_t error = checked(operation)) return error;
    *node = graph->add(type, std::move(operation), after);
    return cudaSuccess;
}

cudaError_t setNode(Node node, cudaGraphNodeType type, Operation operation) {
    if (node == nullptr || node->type != type) return returned(cudaErrorInvalidValue);
    if (const cudaError_t error = checked(operation)) return error;
    node->operation = std::move(operation);
    return cudaSuccess;
}

Node nodeIn(cudaGraphExec_t executable, Node original) {
    return executable ? executable->graph.cloneOf(original) : nullptr;
}

Operation kernelOf(const char* function, const cudaKernelNodeParams* kernel) {
    if (kernel == nullptr) return {.error = cudaErrorInvalidValue};
    if (kernel->extra != nullptr) return {.error = unsupported(function, "parameters in `extra`")};
    return launchOf(callerOf(function), kernel->func, kernel->gridDim, kernel->blockDim, kernel->kernelParams,
                    kernel->sharedMemBytes);
}

Operation fillOf(const char* function, const cudaMemsetParams* fill) {
    if (fill == nullptr) return {.error = cudaErrorInvalidValue};
    const size_t rowBytes = fill->width * fill->elementSize;
    return {callerOf(function), Fill{.to = {addressOf(fill->dst), fill->height > 1 ? fill->pitch : rowBytes},
                                     .box = {rowBytes, fill->height},
                                     .value = fill->value,
                                     .valueBytes = static_cast<uint8_t>(fill->elementSize),
                                     .async = 1}};
}

Operation hostOf(const char* function, const cudaHostNodeParams* host) {
    return hostFunctionOf(function, host ? host->fn : nullptr, host ? host->userData : nullptr);
}

// With no array to fill, the caller wants the count.
cudaError_t list(const std::vector<Node>& nodes, Node* array, size_t* count) {
    if (count == nullptr) return returned(cudaErrorInvalidValue);
    if (array != nullptr)
        for (size_t index = 0; index < *count; ++index) array[index] = index < nodes.size() ? nodes[index] : nullptr;
    *count = array != nullptr ? std::min(*count, nodes.size()) : nodes.size();
    return cudaSuccess;
}

cudaError_t listNodes(cudaGraph_t graph, bool rootsOnly, Node* array, size_t* count) {
    if (graph == nullptr) return returned(cudaErrorInvalidValue);
    std::vector<Node> nodes;
    for (const auto& node : graph->nodes)
        if (!rootsOnly || node->dependencies.empty()) nodes.push_back(node.get());
    return list(nodes, array, count);
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
    if (graph == nullptr || flags != 0) return returned(cudaErrorInvalidValue);
    *graph = new CUgraph_st();
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
    if (clone == nullptr || graph == nullptr) return returned(cudaErrorInvalidValue);
    *clone = new CUgraph_st(*graph);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    if (graph == nullptr) return returned(cudaErrorInvalidValue);
    delete graph;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
    if (executable == nullptr || graph == nullptr || graph->inOrder().size() != graph->nodes.size())
        return returned(cudaErrorInvalidValue);
    *executable = new CUgraphExec_st{*graph};
    return call(__func__, Plain{}).error;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    if (executable == nullptr) return returned(cudaErrorInvalidValue);
    delete executable;
    return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
    if (executable == nullptr || graph == nullptr || info == nullptr) return returned(cudaErrorInvalidValue);
    auto& nodes = executable->graph.nodes;
    const auto degree = [](const auto& node) { return node->dependencies.size(); };
    *info = {cudaGraphExecUpdateSuccess};
    if (!std::ranges::equal(nodes, graph->nodes, {}, degree, degree))
        info->result = cudaGraphExecUpdateErrorTopologyChanged;
    else if (!std::ranges::equal(nodes, graph->nodes, {}, &CUgraphNode_st::type, &CUgraphNode_st::type))
        info->result = cudaGraphExecUpdateErrorNodeTypeChanged;
    if (info->result != cudaGraphExecUpdateSuccess) return returned(cudaErrorGraphExecUpdateFailure);
    CUgraph_st update(*graph);
    for (size_t index = 0; index < nodes.size(); ++index) update.nodes[index]->original = nodes[index]->original;
    nodes.swap(update.nodes);
    return cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(Node* node, cudaGraph_t graph, const Node* after, size_t count,
                                   const cudaKernelNodeParams* kernel) {
    return addNode(node, graph, after, count, cudaGraphNodeTypeKernel, kernelOf(__func__, kernel));
}

cudaError_t cudaGraphAddMemcpyNode(Node* node, cudaGraph_t graph, const Node* after, size_t count,
                                   const cudaMemcpy3DParms* copy) {
    return addNode(node, graph, after, count, cudaGraphNodeTypeMemcpy, copyOf(__func__, copy));
}

cudaError_t cudaGraphAddMemcpyNode1D(Node* node, cudaGraph_t graph, const Node* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
    return addNode(node, graph, after, count, cudaGraphNodeTypeMemcpy, copyOf(__func__, to, from, bytes, kind));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(Node* node, cudaGraph_t graph, const Node* after, size_t count,
                                           const void* symbol, const void* from, size_t bytes, size_t offset,
                                           cudaMemcpyKind kind) {
    return addNode(node, graph, after, count, cudaGraphNodeTypeMemcpy,
                   symbolCopyOf(__func__, true, symbol, offset, from, bytes, kind));
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(Node* node, cudaGraph_t graph, const Node* after, size_t count, void* to,
                                             const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return addNode(node, graph, after, count, cudaGraphNodeTypeMemcpy,
                   symbolCopyOf(__func__, false, symbol, offset, to, bytes, kind));
}

cudaError_t cudaGraphAddMemsetNode(Node* node, cudaGraph_t graph, const Node* after, size_t count,
                                   const cudaMemsetParams* fill) {
    return addNode(node, graph, after, count, cudaGraphNodeTypeMemset, fillOf(__func__, fill));
}

cudaError_t cudaGraphAddHostNode(Node* node, cudaGraph_t graph, const Node* after, size_t count,
                                 const cudaHostNodeParams* host) {
    return addNode(node, graph, after, count, cudaGraphNodeTypeHost, hostOf(__func__, host));
}

cudaError_t cudaGraphAddEmptyNode(Node* node, cudaGraph_t graph, const Node* after, size_t count) {
    return addNode(node, graph, after, count, cudaGraphNodeTypeEmpty, {callerOf(__func__), Plain{}});
}

cudaError_t cudaGraphAddEventRecordNode(Node* node, cudaGraph_t graph, const Node* after, size_t count,
                                        cudaEvent_t event) {
    return addNode(node, graph, after, count, cudaGraphNodeTypeEventRecord,
                   {callerOf(__func__), RecordEvent{.event = idOf(event)}});
}

cudaError_t cudaGraphAddEventWaitNode(Node* node, cudaGraph_t graph, const Node* after, size_t count,
                                      cudaEvent_t event) {
    return addNode(node, graph, after, count, cudaGraphNodeTypeWaitEvent,
                   {callerOf(__func__), WaitForEvent{.event = idOf(event)}});
}

cudaError_t cudaGraphAddChildGraphNode(Node* node, cudaGraph_t graph, const Node* after, size_t count,
                                       cudaGraph_t child) {
    if (child == nullptr) return returned(cudaErrorInvalidValue);
    const cudaError_t error = addNode(node, graph, after, count, cudaGraphNodeTypeGraph, {callerOf(__func__), Plain{}});
    if (error == cudaSuccess) (*node)->child = std::make_shared<CUgraph_st>(*child);
    return error;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const Node* from, const Node* to,
                                     const cudaGraphEdgeData* /*edges*/, size_t count) {
    if (graph == nullptr || (count > 0 && (from == nullptr || to == nullptr))) return returned(cudaErrorInvalidValue);
    for (size_t edge = 0; edge < count; ++edge) {
        if (from[edge] == to[edge] || std::ranges::count(to[edge]->dependencies, from[edge]) > 0)
            return returned(cudaErrorInvalidValue);
        to[edge]->dependencies.push_back(from[edge]);
    }
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, Node* nodes, size_t* count) {
    return listNodes(graph, false, nodes, count);
}
cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, Node* nodes, size_t* count) {
    return listNodes(graph, true, nodes, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, Node* from, Node* to, cudaGraphEdgeData* edges, size_t* count) {
    if (graph == nullptr || count == nullptr) return returned(cudaErrorInvalidValue);
    std::vector<Node> sources;
    std::vector<Node> targets;
    for (const auto& node : graph->nodes) {
        sources.insert(sources.end(), node->dependencies.begin(), node->dependencies.end());
        targets.resize(sources.size(), node.get());
    }
    if (edges != nullptr) std::fill_n(edges, *count, cudaGraphEdgeData{});
    list(sources, from, count);
    return list(targets, to, count);
}

cudaError_t cudaGraphNodeGetType(Node node, cudaGraphNodeType* type) {
    return node ? answerWith(type, __func__, node->type) : returned(cudaErrorInvalidValue);
}

cudaError_t cudaGraphKernelNodeGetParams(Node node, cudaKernelNodeParams* kernel) {
    if (node == nullptr || kernel == nullptr || node->type != cudaGraphNodeTypeKernel)
        return returned(cudaErrorInvalidValue);
    Operation& operation = node->operation;
    node->arguments.clear();
    for (const Parameter& parameter : findKernel(operation.kernel).parameters)
        node->arguments.push_back(&operation.parameters[parameter.offset]);
    const auto& launch = std::get<LaunchKernel>(operation.request);
    *kernel = {const_cast<void*>(operation.kernel), dim3(launch.grid[0], launch.grid[1], launch.grid[2]),
               dim3(launch.block[0], launch.block[1], launch.block[2]), static_cast<unsigned>(launch.sharedBytes),
               node->arguments.data()};
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeSetParams(Node node, const cudaKernelNodeParams* kernel) {
    return setNode(node, cudaGraphNodeTypeKernel, kernelOf(__func__, kernel));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, Node node,
                                             const cudaKernelNodeParams* kernel) {
    return setNode(nodeIn(executable, node), cudaGraphNodeTypeKernel, kernelOf(__func__, kernel));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, Node node, const cudaMemcpy3DParms* copy) {
    return setNode(nodeIn(executable, node), cudaGraphNodeTypeMemcpy, copyOf(__func__, copy));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, Node node, void* to, const void* from,
                                               size_t bytes, cudaMemcpyKind kind) {
    return setNode(nodeIn(executable, node), cudaGraphNodeTypeMemcpy, copyOf(__func__, to, from, bytes, kind));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, Node node, const cudaMemsetParams* fill) {
    return setNode(nodeIn(executable, node), cudaGraphNodeTypeMemset, fillOf(__func__, fill));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, Node node, const cudaHostNodeParams* host) {
    return setNode(nodeIn(executable, node), cudaGraphNodeTypeHost, hostOf(__func__, host));
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, Node node, unsigned enabled) {
    Node own = nodeIn(executable, node);
    if (own == nullptr) return returned(cudaErrorInvalidValue);
    own->enabled = enabled != 0;
    return cudaSuccess;
}
