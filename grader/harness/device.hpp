// The harness's own use of the CUDA runtime. On the emulator it needs only `synchronize`.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace cudalab_harness::device {

// Waits for all work, and returns the name of a pending error, or nothing.
std::string synchronize();

// These throw std::runtime_error. `kind` is "device", "managed" or "pinned".
void* allocate(const std::string& kind, size_t bytes);
void release(const std::string& kind, void* address);
void copy(void* destination, const void* source, size_t bytes);
void fill(void* address, int byte, size_t bytes);

// The device's time in milliseconds for all that `work` starts, on any stream, beginning with a cold L2 cache.
float time(const std::function<void()>& work);

}  // namespace cudalab_harness::device
