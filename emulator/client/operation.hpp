// One entry for a stream, in a form that a graph can keep and send again.
#pragma once

#include <functional>
#include <vector>

#include "client/connection.hpp"

namespace cudalab::client {

struct Operation {
    protocol::Caller caller;
    protocol::Request request;
    std::vector<std::byte> parameters;              // of a kernel
    std::function<void(cudaError_t)> hostFunction;  // is told the stream's status
    const void* kernel = nullptr;                   // as the program names it
    cudaError_t error = cudaSuccess;                // if the client could not even put it together
};

// The device's number for a stream. The null handle is the legacy stream.
uint64_t idOf(cudaStream_t stream);
void forgetPerThreadStreams();

// Sends it to the device now.
cudaError_t perform(Operation operation, uint64_t stream);

Operation launchOf(const protocol::Caller& caller, const void* kernel, dim3 grid, dim3 block, void** arguments,
                   size_t sharedBytes);
Operation copyOf(const char* function, void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
Operation copyOf(const char* function, const cudaMemcpy3DParms* copy);
Operation symbolCopyOf(const char* function, bool toSymbol, const void* symbol, size_t offset, const void* other,
                       size_t bytes, cudaMemcpyKind kind);
Operation hostFunctionOf(const char* function, cudaHostFn_t callback, void* data);

}  // namespace cudalab::client
