// Memory pools. Each allocation is a fresh one of the device's, so a pool only keeps its settings and its count.
#include <list>
#include <unordered_map>

#include "client/capture.hpp"
#include "client/memory.hpp"

struct CUmemPoolHandle_st {
    std::array<uint64_t, cudaMemPoolAttrUsedMemHigh + 1> attributes{0, 1, 1, 1};

    void charge(int64_t bytes) {
        for (const size_t current : {cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrUsedMemCurrent}) {
            attributes[current] += bytes;
            attributes[current + 1] = std::max(attributes[current + 1], attributes[current]);  // its high-water mark
        }
    }
};

namespace cudalab::client {
namespace {

struct Pools {
    std::mutex mutex;
    std::list<CUmemPoolHandle_st> all{1};  // the default first; destroyed ones stay, for their allocations
    cudaMemPool_t current = &all.front();
    std::unordered_map<void*, std::pair<cudaMemPool_t, int64_t>> allocations;
};

bool isSwitch(cudaMemPoolAttr attribute) { return attribute < cudaMemPoolAttrReleaseThreshold; }

}  // namespace

cudaError_t allocateInStream(const char* function, void** pointer, size_t size, cudaMemPool_t pool, uint64_t stream) {
    if (pointer == nullptr) return returned(cudaErrorInvalidValue);
    protocol::Caller caller = callerOf(function);
    if (isCapturing(stream)) caller.origin = protocol::Origin::capture;
    const Answer answer = ask(caller, protocol::Allocate{size, protocol::Memory::device});
    *pointer = fromWord<void*>(answer.values[0]);
    if (!answer || size == 0) return returned(answer.error);
    if (isCapturing(stream)) return enqueue({caller, protocol::Plain{}}, stream);
    auto& pools = immortal<Pools>();
    const std::lock_guard lock(pools.mutex);
    const auto& [owner, bytes] =
        pools.allocations[fromWord<void*>(answer.values[0])] = {pool ? pool : pools.current, size};
    owner->charge(bytes);
    return cudaSuccess;
}

cudaError_t freeInStream(const char* function, void* pointer, uint64_t stream) {
    const cudaError_t error =
        enqueue({callerOf(function), protocol::FreeInStream{.address = addressOf(pointer)}}, stream);
    auto& pools = immortal<Pools>();
    const std::lock_guard lock(pools.mutex);
    if (const auto allocation = pools.allocations.extract(pointer))
        allocation.mapped().first->charge(-allocation.mapped().second);
    return error;
}

}  // namespace cudalab::client

using namespace cudalab::client;
using namespace cudalab::protocol;

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*device*/) {
    return answerWith(pool, __func__, &immortal<Pools>().all.front());
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int /*device*/) {
    auto& pools = immortal<Pools>();
    const std::lock_guard lock(pools.mutex);
    return answerWith(pool, __func__, pools.current);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    if (pool == nullptr) return returned(cudaErrorInvalidValue);
    auto& pools = immortal<Pools>();
    const std::lock_guard lock(pools.mutex);
    pools.current = pool;
    return call(__func__, SelectDevice{device}).error;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    if (properties == nullptr) return returned(cudaErrorInvalidValue);
    if (properties->location.type != cudaMemLocationTypeDevice)
        return unsupported(__func__, "a location other than a device");
    auto& pools = immortal<Pools>();
    const std::lock_guard lock(pools.mutex);
    return answerWith(pool, __func__, &pools.all.emplace_back());
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    auto& pools = immortal<Pools>();
    const std::lock_guard lock(pools.mutex);
    if (pool == nullptr || pool == &pools.all.front()) return returned(cudaErrorInvalidValue);
    if (pool == pools.current) pools.current = &pools.all.front();
    return call(__func__, Plain{}).error;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    if (pool == nullptr || value == nullptr || attribute >= pool->attributes.size())
        return returned(cudaErrorInvalidValue);
    const std::lock_guard lock(immortal<Pools>().mutex);
    pool->attributes[attribute] = isSwitch(attribute) ? *static_cast<unsigned*>(value) : *static_cast<uint64_t*>(value);
    pool->charge(0);
    return call(__func__, Plain{}).error;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    if (pool == nullptr || attribute >= pool->attributes.size()) return returned(cudaErrorInvalidValue);
    const std::lock_guard lock(immortal<Pools>().mutex);
    return isSwitch(attribute) ? answerWith(static_cast<int*>(value), __func__, pool->attributes[attribute])
                               : answerWith(static_cast<uint64_t*>(value), __func__, pool->attributes[attribute]);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*bytesToKeep*/) { return call(__func__, Plain{}).error; }
cudaError_t cudaDeviceGraphMemTrim(int device) { return call(__func__, SelectDevice{device}).error; }
