#include "client/graph.hpp"

#include <algorithm>
#include <unordered_map>

using namespace cudalab::client;
using namespace cudalab::protocol;

namespace {

constexpr Caller graphCaller{.origin = Origin::graph};

// Each node continues the branch of a dependency that nothing else has continued, or else starts one.
std::unordered_map<cudaGraphNode_t, size_t> assignBranches(const std::vector<cudaGraphNode_t>& order,
                                                           std::vector<cudaGraphNode_t>& tips) {
    std::unordered_map<cudaGraphNode_t, size_t> branchOf;
    for (cudaGraphNode_t node : order) {
        const auto open = std::ranges::find_if(node->dependencies,
                                               [&](cudaGraphNode_t other) { return tips[branchOf[other]] == other; });
        const size_t branch = open != node->dependencies.end() ? branchOf[*open] : tips.size();
        tips.resize(std::max(tips.size(), branch + 1));
        tips[branch] = node;
        branchOf[node] = branch;
    }
    return branchOf;
}

}  // namespace

CUgraph_st::CUgraph_st(const CUgraph_st& original) {
    std::unordered_map<cudaGraphNode_t, cudaGraphNode_t> clones;
    for (const auto& node : original.nodes) {
        CUgraphNode_st& clone = *nodes.emplace_back(std::make_unique<CUgraphNode_st>(*node));
        clone.original = node.get();
        if (node->child) clone.child = std::make_shared<CUgraph_st>(*node->child);
        clones[node.get()] = &clone;
    }
    for (const auto& node : nodes)
        for (cudaGraphNode_t& dependency : node->dependencies) dependency = clones.at(dependency);
}

CUgraph_st::~CUgraph_st() {
    for (const uint64_t stream : sideStreams_) ask(graphCaller, DestroyStream{stream});
    for (const uint64_t event : events_) ask(graphCaller, DestroyEvent{event});
}

cudaGraphNode_t CUgraph_st::add(cudaGraphNodeType type, Operation operation,
                                std::span<const cudaGraphNode_t> dependencies) {
    CUgraphNode_st node{
        .type = type, .operation = std::move(operation), .dependencies = {dependencies.begin(), dependencies.end()}};
    return nodes.emplace_back(std::make_unique<CUgraphNode_st>(std::move(node))).get();
}

cudaGraphNode_t CUgraph_st::cloneOf(cudaGraphNode_t original) const {
    const auto clone = std::ranges::find(nodes, original, &CUgraphNode_st::original);
    return clone == nodes.end() ? nullptr : clone->get();
}

std::vector<cudaGraphNode_t> CUgraph_st::inOrder() const {
    std::vector<cudaGraphNode_t> order;
    std::unordered_map<cudaGraphNode_t, size_t> waitingFor;
    std::unordered_map<cudaGraphNode_t, std::vector<cudaGraphNode_t>> dependents;
    for (const auto& node : nodes) {
        waitingFor[node.get()] = node->dependencies.size();
        if (node->dependencies.empty()) order.push_back(node.get());
        for (cudaGraphNode_t dependency : node->dependencies) dependents[dependency].push_back(node.get());
    }
    for (size_t next = 0; next < order.size(); ++next)
        for (cudaGraphNode_t dependent : dependents[order[next]])
            if (--waitingFor[dependent] == 0) order.push_back(dependent);
    return order;
}

cudaError_t CUgraph_st::launch(uint64_t stream) {
    const std::vector<cudaGraphNode_t> order = inOrder();
    std::vector<cudaGraphNode_t> tips;
    const auto branchOf = assignBranches(order, tips);
    while (sideStreams_.size() + 1 < tips.size())
        sideStreams_.push_back(ask(graphCaller, CreateStream{cudaStreamNonBlocking}).values[0]);
    const auto streamOf = [&](cudaGraphNode_t node) {
        return branchOf.at(node) == 0 ? stream : sideStreams_[branchOf.at(node) - 1];
    };
    size_t eventsUsed = 0;
    const auto record = [&](uint64_t in) {
        if (eventsUsed == events_.size()) events_.push_back(ask(graphCaller, CreateEvent{}).values[0]);
        ask(graphCaller, RecordEvent{in, events_[eventsUsed]});
        return events_[eventsUsed++];
    };

    // The first event is the end of the previous launch, which this one follows even in another stream.
    if (!events_.empty()) ask(graphCaller, WaitForEvent{stream, events_[0]});
    const uint64_t start = tips.size() > 1 ? record(stream) : 0;
    std::unordered_map<cudaGraphNode_t, uint64_t> endOf;
    for (cudaGraphNode_t node : order) {
        const uint64_t own = streamOf(node);
        if (node->dependencies.empty() && own != stream) ask(graphCaller, WaitForEvent{own, start});
        for (cudaGraphNode_t dependency : node->dependencies)
            if (streamOf(dependency) != own) ask(graphCaller, WaitForEvent{own, endOf.at(dependency)});
        cudaError_t error = cudaSuccess;
        if (node->child) {
            error = node->child->launch(own);
        } else if (node->enabled && node->type != cudaGraphNodeTypeEmpty) {
            node->operation.caller.origin = Origin::graph;
            error = perform(node->operation, own);
        }
        if (error != cudaSuccess) return error;
        if (tips.size() > 1) endOf[node] = record(own);
    }
    for (size_t branch = 1; branch < tips.size(); ++branch)
        ask(graphCaller, WaitForEvent{stream, endOf.at(tips[branch])});
    eventsUsed = 0;
    record(stream);
    return cudaSuccess;
}
