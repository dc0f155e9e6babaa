// Graphs live in the client. Launching one sends its nodes as ordinary work, with a stream for each branch.
#pragma once

#include <memory>
#include <vector>

#include "client/operation.hpp"

struct CUgraphNode_st {
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    cudalab::client::Operation operation;
    std::shared_ptr<CUgraph_st> child;
    std::vector<cudaGraphNode_t> dependencies;
    cudaGraphNode_t original = nullptr;  // of a clone's node
    bool enabled = true;
    std::vector<void*> arguments;  // for cudaGraphKernelNodeGetParams
};

struct CUgraph_st {
    CUgraph_st() = default;
    CUgraph_st(const CUgraph_st& original);
    CUgraph_st& operator=(const CUgraph_st&) = delete;
    ~CUgraph_st();

    cudaGraphNode_t add(cudaGraphNodeType type, cudalab::client::Operation operation,
                        std::span<const cudaGraphNode_t> dependencies);
    [[nodiscard]] cudaGraphNode_t cloneOf(cudaGraphNode_t original) const;
    // Dependencies first. Nodes on a cycle are left out.
    [[nodiscard]] std::vector<cudaGraphNode_t> inOrder() const;
    cudaError_t launch(uint64_t stream);

    std::vector<std::unique_ptr<CUgraphNode_st>> nodes;

private:
    std::vector<uint64_t> sideStreams_;
    std::vector<uint64_t> events_;
};

struct CUgraphExec_st {
    CUgraph_st graph;
};
