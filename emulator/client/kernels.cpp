// What a program can ask about its kernels and variables.
#include <bit>

#include "base/spec.hpp"
#include "client/modules.hpp"

using namespace cudalab;
using namespace cudalab::client;
using namespace cudalab::protocol;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    if (attributes == nullptr) return returned(cudaErrorInvalidValue);
    const LoadedKernel& kernel = findKernel(function);
    if (kernel.error != cudaSuccess) return returned(kernel.error);
    cudaFuncAttributes result{};
    const Answer answer = call(__func__, KernelAttributes{kernel.id}, {}, writableBytesOf(result));
    if (answer) *attributes = result;
    return answer.error;
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    const LoadedKernel& kernel = findKernel(function);
    if (kernel.error != cudaSuccess) return returned(kernel.error);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
        return call(__func__, AllowSharedBytes{kernel.id, value}).error;
    if (attribute != cudaFuncAttributePreferredSharedMemoryCarveout || value < -1 || value > 100)
        return returned(cudaErrorInvalidValue);
    return call(__func__, Plain{}).error;
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache /*preference*/) {
    return returned(findKernel(function).error);
}
cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*banks*/) {
    return returned(findKernel(function).error);
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
    const LoadedKernel& kernel = findKernel(function);
    return kernel.error != cudaSuccess ? returned(kernel.error) : answerWith(name, __func__, kernel.symbol.c_str());
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t sharedBytes) {
    const LoadedKernel& kernel = findKernel(function);
    if (kernel.error != cudaSuccess) return returned(kernel.error);
    return callFor(blocks, __func__, BlocksPerMultiprocessor{kernel.id, threads, sharedBytes});
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t sharedBytes, unsigned /*flags*/) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, sharedBytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, const void* function, int blocks,
                                                      int threads) {
    if (sharedBytes == nullptr || blocks <= 0) return returned(cudaErrorInvalidValue);
    size_t most = 0;
    for (size_t step = std::bit_floor(spec::sharedPerBlockOptIn); step > 0; step /= 2) {
        int fit = 0;
        if (const cudaError_t error =
                cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fit, function, threads, most + step))
            return error;
        if (fit >= blocks) most += step;
    }
    *sharedBytes = most;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
    const Answer variable = findVariable(symbol);
    return variable ? answerWith(address, __func__, fromWord<void*>(variable.values[0])) : returned(variable.error);
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
    const Answer variable = findVariable(symbol);
    return variable ? answerWith(size, __func__, variable.values[1]) : returned(variable.error);
}
