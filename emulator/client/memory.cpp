// Allocating and freeing, and what a pointer is.
#include "client/memory.hpp"

#include "client/capture.hpp"
#include "client/registered_memory.hpp"

namespace cudalab::client {

cudaError_t allocate(const char* function, void** pointer, size_t size, protocol::Memory memory, unsigned flags) {
    if (const cudaError_t error = refuseDuringCapture(Hazard::allocates)) return error;
    const cudaError_t error = callFor(pointer, function, protocol::Allocate{size, memory, flags});
    if (error == cudaErrorMemoryAllocation) *pointer = nullptr;
    return error;
}

cudaError_t release(const char* function, const void* pointer, protocol::Memory memory) {
    if (const cudaError_t error = pointer ? refuseDuringCapture(Hazard::allocates) : cudaSuccess) return error;
    const cudaError_t error = call(function, protocol::Free{addressOf(pointer), memory}).error;
    mergeMirrors();
    return error;
}

}  // namespace cudalab::client

using namespace cudalab::client;
using namespace cudalab::protocol;

namespace {

size_t pitchFor(size_t width) {
    constexpr size_t alignment = 512;
    return cappedProduct(width / alignment + (width % alignment != 0 ? 1 : 0), alignment);
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) { return allocate(__func__, pointer, size, Memory::device); }
cudaError_t cudaMallocHost(void** pointer, size_t size) { return allocate(__func__, pointer, size, Memory::pinned); }
cudaError_t cudaFree(void* pointer) { return release(__func__, pointer, Memory::device); }
cudaError_t cudaFreeHost(void* pointer) { return release(__func__, pointer, Memory::pinned); }

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) return returned(cudaErrorInvalidValue);
    return allocate(__func__, pointer, size, Memory::managed);
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
    if (flags > (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined))
        return returned(cudaErrorInvalidValue);
    return allocate(__func__, pointer, size, Memory::pinned, flags);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    if (pitch == nullptr) return returned(cudaErrorInvalidValue);
    *pitch = pitchFor(width);
    return allocate(__func__, pointer, cappedProduct(pitchFor(width), height), Memory::device);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
    if (memory == nullptr) return returned(cudaErrorInvalidValue);
    *memory = {nullptr, pitchFor(extent.width), extent.width, extent.height};
    return allocate(__func__, &memory->ptr, cappedProduct(memory->pitch, cappedProduct(extent.height, extent.depth)),
                    Memory::device);
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    const Answer answer = call(__func__, MemoryInfo{});
    if (answer && free != nullptr) *free = answer.values[0];
    if (answer && total != nullptr) *total = answer.values[1];
    return answer.error;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    if (attributes == nullptr) return returned(cudaErrorInvalidValue);
    const Answer answer = call(__func__, PointerInfo{addressOf(pointer)});
    if (!answer) return answer.error;
    const auto type = static_cast<cudaMemoryType>(answer.values[0]);
    const bool known = type != cudaMemoryTypeUnregistered;
    *attributes = {.type = type,
                   .device = known ? static_cast<int>(answer.values[1]) : cudaInvalidDeviceId,
                   .devicePointer = known ? const_cast<void*>(pointer) : nullptr,
                   .hostPointer = type != cudaMemoryTypeDevice ? const_cast<void*>(pointer) : nullptr};
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void** devicePointer, void* hostPointer, unsigned flags) {
    const Answer answer = call(__func__, PointerInfo{addressOf(hostPointer)});
    if (!answer) return answer.error;
    if (devicePointer == nullptr || flags != 0 || answer.values[0] != cudaMemoryTypeHost)
        return returned(cudaErrorInvalidValue);
    *devicePointer = fromWord<void*>(forKernels(addressOf(hostPointer)));
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* hostPointer) {
    const Answer answer = call(__func__, PointerInfo{addressOf(hostPointer)});
    if (!answer) return answer.error;
    if (flags == nullptr || answer.values[0] != cudaMemoryTypeHost) return returned(cudaErrorInvalidValue);
    *flags = answer.values[2] | cudaHostAllocMapped;
    return cudaSuccess;
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, cudaMemLocation location) {
    return call(__func__, Advise{addressOf(pointer), size, location.type != cudaMemLocationTypeDevice, advice}).error;
}
