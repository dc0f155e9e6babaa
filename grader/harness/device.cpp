#include "device.hpp"

#include <stdexcept>

// These have not changed in many major versions. Declaring them here frees the harness from any one toolkit.
extern "C" {
int cudaDeviceGetAttribute(int* value, int attribute, int device);
int cudaDeviceSynchronize();
int cudaEventCreate(void** event);
int cudaEventElapsedTime(float* milliseconds, void* start, void* stop);
int cudaEventRecord(void* event, void* stream);
int cudaEventSynchronize(void* event);
int cudaFree(void* address);
int cudaFreeHost(void* address);
const char* cudaGetErrorName(int error);
int cudaGetLastError();
int cudaMalloc(void** address, size_t bytes);
int cudaMallocHost(void** address, size_t bytes);
int cudaMallocManaged(void** address, size_t bytes, unsigned flags);
int cudaMemcpy(void* destination, const void* source, size_t bytes, int direction);
int cudaMemset(void* address, int byte, size_t bytes);
}

namespace cudalab_harness::device {
namespace {

constexpr int cudaDevAttrL2CacheSize = 38;
constexpr int cudaMemcpyDefault = 4;
constexpr unsigned cudaMemAttachGlobal = 1;

void check(int error) {
    if (error != 0) throw std::runtime_error(cudaGetErrorName(error));
}

class Stopwatch {
public:
    Stopwatch() {
        int cacheBytes = 0;
        check(cudaDeviceGetAttribute(&cacheBytes, cudaDevAttrL2CacheSize, 0));
        flushBytes_ = 4 * static_cast<size_t>(cacheBytes);
        flushBuffer_ = allocate("device", flushBytes_);
        for (void** event : {&start_, &stop_, &idle_}) check(cudaEventCreate(event));
    }

    float time(const std::function<void()>& work) {
        check(cudaDeviceSynchronize());
        // This empties the cache, and keeps the device busy while the host queues the work.
        check(cudaMemset(flushBuffer_, 0, flushBytes_));
        check(cudaEventRecord(start_, nullptr));
        work();
        check(cudaEventRecord(stop_, nullptr));
        check(cudaDeviceSynchronize());
        check(cudaEventRecord(idle_, nullptr));
        check(cudaEventSynchronize(idle_));

        // The default stream does not wait for a non-blocking one. Work there shows as a gap before the device is idle.
        constexpr float longestWakeUp = 0.03F;
        const float untilStop = since(stop_);
        const float untilIdle = since(idle_);
        return untilIdle - untilStop > longestWakeUp ? untilIdle : untilStop;
    }

private:
    float since(void* event) const {
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, start_, event));
        return milliseconds;
    }

    void* flushBuffer_ = nullptr;
    size_t flushBytes_ = 0;
    void* start_ = nullptr;
    void* stop_ = nullptr;
    void* idle_ = nullptr;
};

}  // namespace

std::string synchronize() {
    const int waited = cudaDeviceSynchronize();
    const int last = cudaGetLastError();
    if (waited == 0 && last == 0) return {};
    return cudaGetErrorName(waited != 0 ? waited : last);
}

void* allocate(const std::string& kind, size_t bytes) {
    void* address = nullptr;
    if (kind == "managed") {
        check(cudaMallocManaged(&address, bytes, cudaMemAttachGlobal));
    } else {
        check(kind == "pinned" ? cudaMallocHost(&address, bytes) : cudaMalloc(&address, bytes));
    }
    return address;
}

void release(const std::string& kind, void* address) {
    check(kind == "pinned" ? cudaFreeHost(address) : cudaFree(address));
}

// Both wait, since the student's work may be in a stream that would not.
void copy(void* destination, const void* source, size_t bytes) {
    check(cudaMemcpy(destination, source, bytes, cudaMemcpyDefault));
    check(cudaDeviceSynchronize());
}

void fill(void* address, int byte, size_t bytes) {
    check(cudaMemset(address, byte, bytes));
    check(cudaDeviceSynchronize());
}

float time(const std::function<void()>& work) {
    static Stopwatch stopwatch;
    return stopwatch.time(work);
}

}  // namespace cudalab_harness::device
