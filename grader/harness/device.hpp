// The harness's own use of the CUDA runtime.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace cudalab_harness::device {

// Waits for all work, and returns the name of a pending error, or nothing.
std::string synchronize();

// These throw std::runtime_error. `kind` is "device", "managed" or "pinned".
void* allocate(const std::string& kind, size_t bytes);
void release(const std::string& kind, void* address);
void wait();
int attribute(int which);

// These go into the default stream.
void copy(void* destination, const void* source, size_t bytes);
void fill(void* address, int byte, size_t bytes);
void gather(void* destination, const void* source, size_t bytes, size_t stride, size_t count);

// The milliseconds that the default stream spends on `work`, beginning with a cold L2 cache. It waits for all streams.
// With `queuedAhead`, the device is still emptying the cache while the host queues the work. That keeps the host's
// delays out of the time, but gives any other stream a head start.
float time(const std::function<void()>& work, bool queuedAhead);

// The times of equal pieces of work, back to back. One takes longer if another process had the card meanwhile.
std::vector<float> timeFlushes(size_t count);

}  // namespace cudalab_harness::device
