#pragma once

#include "client/connection.hpp"

namespace cudalab::client {

cudaError_t allocate(const char* function, void** pointer, size_t size, protocol::Memory memory, unsigned flags = 0);
cudaError_t release(const char* function, const void* pointer, protocol::Memory memory);

// The stream-ordered allocator. A null pool is the device's current one.
cudaError_t allocateInStream(const char* function, void** pointer, size_t size, cudaMemPool_t pool, uint64_t stream);
cudaError_t freeInStream(const char* function, void* pointer, uint64_t stream);

// A product that is too large for any allocation, if it overflows.
inline size_t cappedProduct(size_t a, size_t b) { return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b; }

}  // namespace cudalab::client
