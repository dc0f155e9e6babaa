#include "client/capture.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

namespace cudalab::client {

using namespace protocol;

namespace {

struct Capture {
    std::unique_ptr<CUgraph_st> graph = std::make_unique<CUgraph_st>();
    uint64_t id = 0;
    uint64_t origin = 0;
    cudaStreamCaptureMode mode{};
    std::thread::id thread = std::this_thread::get_id();
    bool spoiled = false;
};

// Where in a capture a stream, or a recorded event, stands.
struct Position {
    std::shared_ptr<Capture> capture;
    std::vector<cudaGraphNode_t> after;
    bool blocking = false;
};

struct Captures {
    std::recursive_mutex mutex;
    std::map<uint64_t, Position> streams;
    std::map<uint64_t, Position> events;
    uint64_t begun = 0;

    // Spoils the captures of the streams that `matters` picks.
    template <class Predicate>
    bool spoil(Predicate matters) {
        bool any = false;
        for (auto& [stream, position] : streams)
            if (matters(stream, position)) any = position.capture->spoiled = true;
        return any;
    }

    // The legacy stream would have to wait for a blocking stream that runs nothing.
    bool spoiledByUseOf(uint64_t stream) {
        return stream == defaultStream && spoil([](uint64_t, const Position& position) { return position.blocking; });
    }
};

thread_local cudaStreamCaptureMode threadMode = cudaStreamCaptureModeGlobal;

cudaGraphNodeType nodeTypeOf(const Request& request) {
    if (std::holds_alternative<LaunchKernel>(request)) return cudaGraphNodeTypeKernel;
    if (std::holds_alternative<Copy>(request)) return cudaGraphNodeTypeMemcpy;
    if (std::holds_alternative<Fill>(request)) return cudaGraphNodeTypeMemset;
    if (std::holds_alternative<QueueHostFunction>(request)) return cudaGraphNodeTypeHost;
    if (std::holds_alternative<RecordEvent>(request)) return cudaGraphNodeTypeEventRecord;
    if (std::holds_alternative<WaitForEvent>(request)) return cudaGraphNodeTypeWaitEvent;
    if (std::holds_alternative<FreeInStream>(request)) return cudaGraphNodeTypeMemFree;
    return std::holds_alternative<Plain>(request) ? cudaGraphNodeTypeMemAlloc : cudaGraphNodeTypeEmpty;
}

std::set<cudaGraphNode_t> withAncestors(std::vector<cudaGraphNode_t> nodes) {
    std::set<cudaGraphNode_t> all;
    while (!nodes.empty()) {
        cudaGraphNode_t node = nodes.back();
        nodes.pop_back();
        if (all.insert(node).second) nodes.insert(nodes.end(), node->dependencies.begin(), node->dependencies.end());
    }
    return all;
}

}  // namespace

cudaError_t enqueue(Operation operation, uint64_t stream) {
    auto& captures = immortal<Captures>();
    std::unique_lock lock(captures.mutex);
    const auto capturing = captures.streams.find(stream);
    if (capturing == captures.streams.end()) {
        if (captures.spoiledByUseOf(stream)) return returned(cudaErrorStreamCaptureImplicit);
        lock.unlock();
        return returned(perform(std::move(operation), stream));
    }
    Position& position = capturing->second;
    if (position.capture->spoiled) return returned(cudaErrorStreamCaptureInvalidated);
    operation.caller.origin = Origin::capture;
    if (const cudaError_t error = perform(operation, stream)) {
        position.capture->spoiled = true;
        return returned(error);
    }
    const cudaGraphNodeType type = nodeTypeOf(operation.request);
    position.after = {position.capture->graph->add(type, std::move(operation), position.after)};
    return cudaSuccess;
}

cudaError_t enqueueGraph(const char* function, CUgraph_st& graph, uint64_t stream) {
    if (const cudaError_t error = refuseDuringCapture(Hazard::waitsForStream, stream)) return error;
    const cudaError_t error = call(function, StreamInfo{stream}).error;
    return error != cudaSuccess ? error : returned(graph.launch(stream));
}

cudaError_t recordEvent(const char* function, uint64_t event, uint64_t stream, bool asNode) {
    auto& captures = immortal<Captures>();
    std::unique_lock lock(captures.mutex);
    if (const auto capturing = captures.streams.find(stream); capturing != captures.streams.end() && !asNode) {
        captures.events[event] = capturing->second;
        return cudaSuccess;
    }
    captures.events.erase(event);
    lock.unlock();
    return enqueue({callerOf(function), RecordEvent{.event = event}}, stream);
}

cudaError_t waitForEvent(const char* function, uint64_t event, uint64_t stream, bool asNode) {
    auto& captures = immortal<Captures>();
    std::unique_lock lock(captures.mutex);
    const auto recorded = captures.events.find(event);
    if (recorded == captures.events.end() || asNode) {
        lock.unlock();
        return enqueue({callerOf(function), WaitForEvent{.event = event}}, stream);
    }
    if (stream == defaultStream) return returned(cudaErrorStreamCaptureImplicit);
    const auto& [capture, after, blocking] = recorded->second;
    Position& position = captures.streams.try_emplace(stream, Position{capture}).first->second;
    if (position.capture != capture) return returned(cudaErrorStreamCaptureMerge);
    for (cudaGraphNode_t node : after)
        if (std::ranges::find(position.after, node) == position.after.end()) position.after.push_back(node);
    return cudaSuccess;
}

cudaError_t beginCapture(const char* function, uint64_t stream, cudaStreamCaptureMode mode) {
    if (stream == defaultStream) return returned(cudaErrorStreamCaptureUnsupported);
    const Answer info = call(function, StreamInfo{stream});
    if (!info) return info.error;
    auto& captures = immortal<Captures>();
    const std::lock_guard lock(captures.mutex);
    if (captures.streams.contains(stream)) return returned(cudaErrorIllegalState);
    captures.streams[stream] = {
        .capture = std::make_shared<Capture>(Capture{.id = ++captures.begun, .origin = stream, .mode = mode}),
        .blocking = (info.values[0] & cudaStreamNonBlocking) == 0};
    return cudaSuccess;
}

cudaError_t endCapture(uint64_t stream, cudaGraph_t* graph) {
    auto& captures = immortal<Captures>();
    const std::lock_guard lock(captures.mutex);
    const auto capturing = captures.streams.find(stream);
    if (capturing == captures.streams.end()) return returned(cudaErrorIllegalState);
    const std::shared_ptr<Capture> capture = capturing->second.capture;
    if (capture->origin != stream) return returned(cudaErrorStreamCaptureUnmatched);
    const bool joined = withAncestors(capturing->second.after).size() == capture->graph->nodes.size();
    const auto belongs = [&](const auto& entry) { return entry.second.capture == capture; };
    std::erase_if(captures.streams, belongs);
    std::erase_if(captures.events, belongs);
    if (graph != nullptr) *graph = joined && !capture->spoiled ? capture->graph.release() : nullptr;
    if (capture->spoiled) return returned(cudaErrorStreamCaptureInvalidated);
    return returned(joined ? cudaSuccess : cudaErrorStreamCaptureUnjoined);
}

CaptureInfo captureInfo(uint64_t stream) {
    auto& captures = immortal<Captures>();
    const std::lock_guard lock(captures.mutex);
    const auto capturing = captures.streams.find(stream);
    if (capturing == captures.streams.end()) return {};
    const Capture& capture = *capturing->second.capture;
    return {capture.spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive, capture.id,
            capture.graph.get(), capturing->second.after};
}

cudaError_t refuseCapturedEvent(uint64_t event) {
    auto& captures = immortal<Captures>();
    const std::lock_guard lock(captures.mutex);
    const auto recorded = captures.events.find(event);
    if (recorded == captures.events.end()) return cudaSuccess;
    recorded->second.capture->spoiled = true;
    return returned(cudaErrorCapturedEvent);
}

cudaError_t refuseDuringCapture(Hazard hazard, uint64_t stream) {
    auto& captures = immortal<Captures>();
    const std::lock_guard lock(captures.mutex);
    if (hazard == Hazard::waitsForStream && captures.spoiledByUseOf(stream))
        return returned(cudaErrorStreamCaptureImplicit);
    const auto matters = [&](uint64_t capturing, const Position& position) {
        if (hazard != Hazard::allocates) return hazard == Hazard::waitsForDevice || capturing == stream;
        const Capture& capture = *position.capture;
        if (threadMode == cudaStreamCaptureModeRelaxed || capture.mode == cudaStreamCaptureModeRelaxed) return false;
        return capture.thread == std::this_thread::get_id() ||
               (threadMode == cudaStreamCaptureModeGlobal && capture.mode == cudaStreamCaptureModeGlobal);
    };
    return returned(captures.spoil(matters) ? cudaErrorStreamCaptureUnsupported : cudaSuccess);
}

}  // namespace cudalab::client

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    if (mode == nullptr) return cudalab::client::returned(cudaErrorInvalidValue);
    std::swap(*mode, cudalab::client::threadMode);
    return cudaSuccess;
}
