// The kernels and variables that nvcc's start-up code registers. The device loads a module at its first use.
#pragma once

#include <string>
#include <vector>

#include "client/connection.hpp"

namespace cudalab::client {

struct LoadedKernel {
    cudaError_t error = cudaErrorInvalidResourceHandle;
    std::string symbol;
    uint64_t id = UINT64_MAX;
    std::vector<protocol::Parameter> parameters;
    uint64_t parameterBytes = 0;
};

// By the host's function of the same name.
const LoadedKernel& findKernel(const void* function);
// By the host's variable of the same name. The values are its device address and size.
Answer findVariable(const void* symbol);

// What stood between <<< and >>>.
struct CallConfiguration {
    dim3 grid;
    dim3 block;
    size_t sharedBytes = 0;
    cudaStream_t stream = nullptr;
    protocol::Caller caller;
};
const CallConfiguration& lastCallConfiguration();

}  // namespace cudalab::client
