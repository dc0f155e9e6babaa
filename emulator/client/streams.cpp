// Making and destroying streams and events. The calls that take a stream are in ordered/.
#include <bit>

#include "client/capture.hpp"
#include "client/registered_memory.hpp"

using namespace cudalab::client;
using namespace cudalab::protocol;

namespace {

template <class Handle>
cudaError_t create(Handle* handle, uint64_t firstHandle, const char* function, const Request& request) {
    if (handle == nullptr) return returned(cudaErrorInvalidValue);
    const Answer answer = call(function, request);
    if (answer) *handle = fromWord<Handle>(firstHandle + answer.values[0]);
    return answer.error;
}

cudaError_t waitFor(const char* function, cudaEvent_t event, bool onlyAsk) {
    if (const cudaError_t error = refuseCapturedEvent(idOf(event))) return error;
    const cudaError_t error = call(function, Synchronize{idOf(event), Scope::event, onlyAsk}).error;
    mergeMirrors();
    return error;
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return create(stream, firstStreamHandle, __func__, CreateStream{});
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return create(stream, firstStreamHandle, __func__, CreateStream{flags});
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    return create(stream, firstStreamHandle, __func__, CreateStream{flags, priority});
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return call(__func__, DestroyStream{stream == cudaStreamPerThread ? defaultStream : idOf(stream)}).error;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = highestPriority;
    return call(__func__, Plain{}).error;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return create(event, firstEventHandle, __func__, CreateEvent{}); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return create(event, firstEventHandle, __func__, CreateEvent{flags});
}
cudaError_t cudaEventDestroy(cudaEvent_t event) { return call(__func__, DestroyEvent{idOf(event)}).error; }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return waitFor(__func__, event, false); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return waitFor(__func__, event, true); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
    uint32_t bits = 0;
    const cudaError_t error = callFor(milliseconds ? &bits : nullptr, __func__, ElapsedTime{idOf(start), idOf(stop)});
    if (error == cudaSuccess) *milliseconds = std::bit_cast<float>(bits);
    return error;
}

// The devices that are presented share one memory.
cudaError_t cudaMemcpyPeerAsync(void* to, int /*toDevice*/, const void* from, int /*fromDevice*/, size_t bytes,
                                cudaStream_t stream) {
    return enqueue(copyOf(__func__, to, from, bytes, cudaMemcpyDeviceToDevice), idOf(stream));
}

cudaError_t cudaMemcpyPeer(void* to, int /*toDevice*/, const void* from, int /*fromDevice*/, size_t bytes) {
    return enqueue(copyOf(__func__, to, from, bytes, cudaMemcpyDeviceToDevice), defaultStream);
}
