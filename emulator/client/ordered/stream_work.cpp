// Launches, and the other calls that take a stream.
#include "client/memory.hpp"
#include "client/modules.hpp"
#include "client/ordered/default_stream.hpp"
#include "client/registered_memory.hpp"

using namespace cudalab::client;
using namespace cudalab::protocol;

namespace {

cudaError_t launch(Operation operation, cudaStream_t stream, bool cooperative, bool chevrons = false) {
    if (auto* request = std::get_if<LaunchKernel>(&operation.request)) {
        request->cooperative = cooperative;
        request->chevrons = chevrons;
    }
    return enqueue(std::move(operation), streamOf(stream));
}

cudaError_t waitFor(const char* function, cudaStream_t stream, bool onlyAsk) {
    if (const cudaError_t error = refuseDuringCapture(Hazard::waitsForStream, streamOf(stream))) return error;
    const cudaError_t error = call(function, Synchronize{streamOf(stream), Scope::stream, onlyAsk}).error;
    mergeMirrors();
    return error;
}

}  // namespace

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __cudaLaunchKernel __cudaLaunchKernel_ptsz
#endif

// What nvcc turns <<<...>>> into.
CUDALAB_EXPORT cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                              size_t sharedBytes, cudaStream_t stream) {
    return launch(launchOf(lastCallConfiguration().caller, kernel, grid, block, arguments, sharedBytes), stream, false,
                  true);
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
    return launch(launchOf(callerOf(__func__), kernel, grid, block, arguments, sharedBytes), stream, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                                        cudaStream_t stream) {
    return launch(launchOf(callerOf(__func__), kernel, grid, block, arguments, sharedBytes), stream, true);
}

// The other attributes are hints, or allow an overlap that need not happen.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
    if (config == nullptr) return returned(cudaErrorInvalidValue);
    bool cooperative = false;
    for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
        if (attribute.id == cudaLaunchAttributeCooperative) cooperative = attribute.val.cooperative != 0;
        const auto& cluster = attribute.val.clusterDim;
        if (attribute.id == cudaLaunchAttributeClusterDimension && cluster.x * cluster.y * cluster.z > 1)
            return unsupported("cudaLaunchKernelEx", "thread block clusters");
    }
    const Caller caller = callerOf("cudaLaunchKernelEx");
    return launch(launchOf(caller, kernel, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes),
                  config->stream, cooperative);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return enqueue(hostFunctionOf(__func__, function, data), streamOf(stream));
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
    if (callback == nullptr || flags != 0) return returned(cudaErrorInvalidValue);
    const auto function = [=](cudaError_t status) { callback(stream, status, data); };
    return enqueue({.caller = callerOf(__func__), .request = QueueHostFunction{}, .hostFunction = function},
                   streamOf(stream));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return waitFor(__func__, stream, false); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return waitFor(__func__, stream, true); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return recordEvent(__func__, idOf(event), streamOf(stream), false);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return recordEvent(__func__, idOf(event), streamOf(stream), flags == cudaEventRecordExternal);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return waitForEvent(__func__, idOf(event), streamOf(stream), flags == cudaEventWaitExternal);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    return callFor(flags, __func__, StreamInfo{streamOf(stream)});
}
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
    return answerWith(id, __func__, streamOf(stream) + 1);
}
cudaError_t cudaStreamGetDevice(cudaStream_t /*stream*/, int* device) {
    return answerWith(device, __func__, thisThread().device);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    if (priority == nullptr) return returned(cudaErrorInvalidValue);
    const Answer answer = call(__func__, StreamInfo{streamOf(stream)});
    if (answer) *priority = static_cast<int>(answer.values[1]);
    return answer.error;
}

// Hints that change no result.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID /*attribute*/,
                                   const cudaStreamAttrValue* /*value*/) {
    return call(__func__, StreamInfo{streamOf(stream)}).error;
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* /*pointer*/, size_t /*size*/, unsigned /*flags*/) {
    return call(__func__, StreamInfo{streamOf(stream)}).error;
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation location, unsigned /*flags*/,
                                 cudaStream_t stream) {
    if (location.type == cudaMemLocationTypeInvalid) return returned(cudaErrorInvalidValue);
    const bool toHost = location.type != cudaMemLocationTypeDevice;
    return enqueue({callerOf(__func__),
                    Prefetch{.address = addressOf(pointer), .size = size, .toHost = toHost, .device = location.id}},
                   streamOf(stream));
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
    return allocateInStream(__func__, pointer, size, nullptr, streamOf(stream));
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
    return allocateInStream(__func__, pointer, size, pool, streamOf(stream));
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return freeInStream(__func__, pointer, streamOf(stream));
}
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return beginCapture(__func__, streamOf(stream), mode);
}
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return endCapture(streamOf(stream), graph);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** edges, size_t* count) {
    if (status == nullptr) return returned(cudaErrorInvalidValue);
    const CaptureInfo info = captureInfo(streamOf(stream));
    *status = info.status;
    if (id != nullptr) *id = info.id;
    if (graph != nullptr) *graph = info.graph;
    if (dependencies != nullptr) *dependencies = info.dependencies.data();
    if (edges != nullptr) *edges = nullptr;
    if (count != nullptr) *count = info.dependencies.size();
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return executable ? enqueueGraph(__func__, executable->graph, streamOf(stream)) : returned(cudaErrorInvalidValue);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    return executable ? call(__func__, StreamInfo{streamOf(stream)}).error : returned(cudaErrorInvalidValue);
}
