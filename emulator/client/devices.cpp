// Devices, their settings, and the last error.
#include "client/devices.hpp"

#include <atomic>
#include <cstdio>
#include <sstream>

#include "client/capture.hpp"
#include "client/operation.hpp"
#include "client/registered_memory.hpp"

using namespace cudalab::client;
using namespace cudalab::protocol;

namespace {

// Settings that a program can read back. Only the heap's limit changes what the emulator does.
std::atomic<unsigned> deviceFlags = 0;
std::atomic<cudaFuncCache> cachePreference = cudaFuncCachePreferNone;
std::array<std::atomic<size_t>, cudaLimitPersistingL2CacheSize + 1> limits{1024, 8 << 20, 8 << 20, 2, 2048, 64, 0};

cudaError_t checkedError(const char* function) {
    const cudaError_t error = thisThread().lastError;
    if (error != cudaSuccess || deviceTracesCalls()) ask(callerOf(function), ErrorCheck{static_cast<uint64_t>(error)});
    return error;
}

}  // namespace

size_t cudalab::client::heapLimit() { return limits[cudaLimitMallocHeapSize]; }

cudaError_t cudaPeekAtLastError() { return checkedError(__func__); }

cudaError_t cudaGetLastError() {
    const cudaError_t error = checkedError(__func__);
    thisThread().lastError = cudaSuccess;
    return error;
}

cudaError_t cudaGetDeviceCount(int* count) {
    if (count != nullptr) *count = 0;
    return callFor(count, __func__, DeviceCount{});
}

cudaError_t cudaSetDevice(int device) {
    const Answer answer = call(__func__, SelectDevice{device});
    if (answer) thisThread().device = device;
    return answer.error;
}

cudaError_t cudaGetDevice(int* device) {
    if (device == nullptr) return returned(cudaErrorInvalidValue);
    const Answer answer = call(__func__, SelectDevice{thisThread().device});
    if (answer) *device = thisThread().device;
    return answer.error;
}

cudaError_t cudaInitDevice(int device, unsigned /*deviceFlags*/, unsigned /*flags*/) {
    return call(__func__, SelectDevice{device}).error;
}
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) { return answerWith(device, __func__, 0); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    if (properties == nullptr) return returned(cudaErrorInvalidValue);
    cudaDeviceProp result{};
    const Answer answer = call(__func__, Properties{device}, {}, writableBytesOf(result));
    if (answer) *properties = result;
    return answer.error;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return callFor(value, __func__, Attribute{attribute, device});
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
    int bus = 0;
    const cudaError_t error =
        callFor(text != nullptr && length > 0 ? &bus : nullptr, __func__, Attribute{cudaDevAttrPciBusId, device});
    if (error == cudaSuccess) std::snprintf(text, length, "0000:%02X:00.0", bus);
    return error;
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
    std::istringstream fields(text == nullptr ? "" : text);
    unsigned first = 0;
    unsigned second = 0;
    char separator = 0;
    if (!(fields >> std::hex >> first >> separator >> second >> separator)) return returned(cudaErrorInvalidValue);
    const unsigned bus = separator == ':' ? second : first;  // domain:bus:device, or bus:device.function
    for (int candidate = 0;; ++candidate) {
        const Answer answer = call(__func__, Attribute{cudaDevAttrPciBusId, candidate});
        if (!answer) return answer.error;
        if (answer.values[0] == bus) return answerWith(device, __func__, candidate);
    }
}

cudaError_t cudaDeviceCanAccessPeer(int* canAccess, int device, int peer) {
    for (const int each : {device, peer})
        if (const cudaError_t error = call(__func__, SelectDevice{each}).error) return error;
    return answerWith(canAccess, __func__, 0);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
    const Answer answer = call(__func__, SelectDevice{peer});
    return returned(!answer || peer == thisThread().device ? cudaErrorInvalidDevice : cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaDeviceSynchronize() {
    if (const cudaError_t error = refuseDuringCapture(Hazard::waitsForDevice)) return error;
    const cudaError_t error = call(__func__, Synchronize{.scope = Scope::device}).error;
    mergeMirrors();
    return error;
}

cudaError_t cudaDeviceReset() {
    forgetRegistrations();
    forgetPerThreadStreams();
    return call(__func__, Reset{}).error;
}

cudaError_t cudaDriverGetVersion(int* version) {
    if (version == nullptr) return returned(cudaErrorInvalidValue);
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int* version) { return cudaDriverGetVersion(version); }

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    if ((flags & ~cudaDeviceMask) != 0) return returned(cudaErrorInvalidValue);
    deviceFlags = flags;
    return call(__func__, Plain{}).error;
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) { return answerWith(flags, __func__, deviceFlags | cudaDeviceMapHost); }

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    if (limit >= limits.size()) return returned(cudaErrorUnsupportedLimit);
    limits[limit] = value;
    return call(__func__, Plain{}).error;
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
    return limit < limits.size() ? answerWith(value, __func__, limits[limit].load())
                                 : returned(cudaErrorUnsupportedLimit);
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
    cachePreference = preference;
    return call(__func__, Plain{}).error;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
    return answerWith(preference, __func__, cachePreference.load());
}
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) { return call(__func__, Plain{}).error; }
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
    return answerWith(banks, __func__, cudaSharedMemBankSizeFourByte);
}
cudaError_t cudaCtxResetPersistingL2Cache() { return call(__func__, Plain{}).error; }
CUDALAB_EXPORT cudaError_t cudaProfilerStart() { return call(__func__, Plain{}).error; }
CUDALAB_EXPORT cudaError_t cudaProfilerStop() { return call(__func__, Plain{}).error; }
