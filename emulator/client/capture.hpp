// Stream capture: work for a capturing stream is checked by the device, and kept in a graph.
#pragma once

#include "client/graph.hpp"

namespace cudalab::client {

// Those that return an error also leave it for cudaGetLastError.

// Every call that puts work in a stream ends here.
cudaError_t enqueue(Operation operation, uint64_t stream);
cudaError_t enqueueGraph(const char* function, CUgraph_st& graph, uint64_t stream);
cudaError_t recordEvent(const char* function, uint64_t event, uint64_t stream, bool asNode);
cudaError_t waitForEvent(const char* function, uint64_t event, uint64_t stream, bool asNode);

cudaError_t beginCapture(const char* function, uint64_t stream, cudaStreamCaptureMode mode);
cudaError_t endCapture(uint64_t stream, cudaGraph_t* graph);

struct CaptureInfo {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    uint64_t id = 0;
    cudaGraph_t graph = nullptr;
    std::span<const cudaGraphNode_t> dependencies;
};
CaptureInfo captureInfo(uint64_t stream);
inline bool isCapturing(uint64_t stream) { return captureInfo(stream).status != cudaStreamCaptureStatusNone; }

// A call that a capture cannot hold fails, and spoils the capture.
enum class Hazard : uint8_t { allocates, waitsForDevice, waitsForStream };
cudaError_t refuseDuringCapture(Hazard hazard, uint64_t stream = 0);
cudaError_t refuseCapturedEvent(uint64_t event);

}  // namespace cudalab::client
