#include "device.hpp"

#include <stdexcept>

// These have not changed in many major versions. Declaring them here frees the harness from any one toolkit.
extern "C" {
int cudaCtxResetPersistingL2Cache();
int cudaDeviceGetAttribute(int* value, int attribute, int device);
int cudaDeviceSynchronize();
int cudaEventCreate(void** event);
int cudaEventElapsedTime(float* milliseconds, void* start, void* stop);
int cudaEventRecord(void* event, void* stream);
int cudaFree(void* address);
int cudaFreeHost(void* address);
const char* cudaGetErrorName(int error);
int cudaGetLastError();
int cudaMalloc(void** address, size_t bytes);
int cudaMallocHost(void** address, size_t bytes);
int cudaMallocManaged(void** address, size_t bytes, unsigned flags);
int cudaMemcpy(void* destination, const void* source, size_t bytes, int direction);
int cudaMemcpy2D(void* destination, size_t destinationPitch, const void* source, size_t sourcePitch, size_t width,
                 size_t height, int direction);
int cudaMemset(void* address, int byte, size_t bytes);
}

namespace cudalab_harness::device {
namespace {

constexpr int cudaDevAttrL2CacheSize = 38;
constexpr int cudaDevAttrMaxPersistingL2CacheSize = 108;
constexpr int cudaMemcpyDefault = 4;
constexpr unsigned cudaMemAttachGlobal = 1;

void check(int error) {
    if (error != 0) throw std::runtime_error(cudaGetErrorName(error));
}

class Stopwatch {
public:
    Stopwatch() : flushBytes_(4 * static_cast<size_t>(attribute(cudaDevAttrL2CacheSize))) {
        flushBuffer_ = allocate("device", flushBytes_);
    }

    float time(const std::function<void()>& work, bool queuedAhead) {
        wait();
        // Lines that a program has made persistent would outlast the flush.
        if (attribute(cudaDevAttrMaxPersistingL2CacheSize) > 0) check(cudaCtxResetPersistingL2Cache());
        flush();
        if (!queuedAhead) wait();
        mark(0);
        work();
        mark(1);
        wait();
        return between(0, 1);
    }

    std::vector<float> timeFlushes(size_t count) {
        flush();
        mark(0);
        for (size_t i = 1; i <= count; ++i) {
            flush();
            mark(i);
        }
        wait();
        std::vector<float> times(count);
        for (size_t i = 0; i < count; ++i) times[i] = between(i, i + 1);
        return times;
    }

private:
    void flush() { fill(flushBuffer_, 0, flushBytes_); }

    void mark(size_t event) {
        while (events_.size() <= event + 1) check(cudaEventCreate(&events_.emplace_back()));
        check(cudaEventRecord(events_[event], nullptr));
    }

    float between(size_t first, size_t second) const {
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, events_[first], events_[second]));
        return milliseconds;
    }

    size_t flushBytes_;
    void* flushBuffer_ = nullptr;
    std::vector<void*> events_;
};

Stopwatch& stopwatch() {
    static Stopwatch one;
    return one;
}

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

void wait() { check(cudaDeviceSynchronize()); }

int attribute(int which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

void copy(void* destination, const void* source, size_t bytes) {
    check(cudaMemcpy(destination, source, bytes, cudaMemcpyDefault));
}

void fill(void* address, int byte, size_t bytes) { check(cudaMemset(address, byte, bytes)); }

void gather(void* destination, const void* source, size_t bytes, size_t stride, size_t count) {
    check(cudaMemcpy2D(destination, bytes, source, stride, bytes, count, cudaMemcpyDefault));
}

float time(const std::function<void()>& work, bool queuedAhead) { return stopwatch().time(work, queuedAhead); }

std::vector<float> timeFlushes(size_t count) { return stopwatch().timeFlushes(count); }

}  // namespace cudalab_harness::device
