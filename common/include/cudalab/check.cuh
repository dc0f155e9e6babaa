// Almost every CUDA call returns an error code, and a program that ignores one goes wrong somewhere else, later.
// These macros stop at the first error and say where it happened.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <stdexcept>
#include <string>

// Throws cudalab::CudaError if the call fails:  CUDA_CHECK(cudaMemcpy(...));
#define CUDA_CHECK(...) ::cudalab::check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

// A <<<...>>> launch returns nothing, so put this after it. It catches a launch that could not start. A fault inside
// the kernel comes later, from the next call that waits for the device.
#define CUDA_CHECK_LAUNCH() ::cudalab::check(cudaGetLastError(), "the kernel launch", __FILE__, __LINE__)

// Prints the error and goes on. It is for destructors, which must not throw.
#define CUDA_WARN(...) ::cudalab::warn((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace cudalab {

class CudaError : public std::runtime_error {
public:
    CudaError(cudaError_t code, const char* expression, const char* file, int line)
        : std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + expression + " failed with " +
                             cudaGetErrorName(code) + " (" + cudaGetErrorString(code) + ")"),
          code_(code) {}

    cudaError_t code() const { return code_; }

private:
    cudaError_t code_;
};

inline void check(cudaError_t code, const char* expression, const char* file, int line) {
    if (code == cudaSuccess) return;
    cudaGetLastError();  // clears the error, so that it is not blamed on the next launch too
    throw CudaError(code, expression, file, line);
}

inline void warn(cudaError_t code, const char* expression, const char* file, int line) noexcept {
    // A global object's destructor can run after CUDA has shut down, which frees everything anyway.
    if (code == cudaSuccess || code == cudaErrorCudartUnloading) return;
    std::fprintf(stderr, "%s:%d: %s failed with %s\n", file, line, expression, cudaGetErrorName(code));
}

}  // namespace cudalab
