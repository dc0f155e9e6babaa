// Two stopwatches: one for work on the device, and one for work on the host.
#pragma once

#include <chrono>

#include "check.cuh"

namespace cudalab {

// Owns a CUDA event: a marker in a stream, which the device stamps with the time when it gets there.
class Event {
public:
    Event() { CUDA_CHECK(cudaEventCreate(&event_)); }
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;
    ~Event() { CUDA_WARN(cudaEventDestroy(event_)); }

    cudaEvent_t get() const { return event_; }

private:
    cudaEvent_t event_ = nullptr;
};

// Times the work that is put in a stream between start() and stop(). A host clock cannot do that, since a launch
// returns before its kernel has run.
class EventTimer {
public:
    explicit EventTimer(cudaStream_t stream = nullptr) : stream_(stream) {}

    void start() { CUDA_CHECK(cudaEventRecord(start_.get(), stream_)); }

    // Waits for the work, and returns its time in milliseconds.
    float stop() {
        CUDA_CHECK(cudaEventRecord(stop_.get(), stream_));
        CUDA_CHECK(cudaEventSynchronize(stop_.get()));
        float milliseconds = 0;
        CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
        return milliseconds;
    }

private:
    cudaStream_t stream_;
    Event start_;
    Event stop_;
};

// Times the host, from its construction or the last start().
class HostTimer {
public:
    void start() { start_ = Clock::now(); }

    // Returns the time in milliseconds.
    float stop() const { return std::chrono::duration<float, std::milli>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

}  // namespace cudalab
