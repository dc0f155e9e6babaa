// Computes y = a * x + y on the GPU, with the host's side written by hand: no helper hides a call or an error.
//
// usage: device_memory [length]
#include <cuda_runtime.h>

#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

// This kernel is given. It needs at least n threads.
__global__ void saxpy(float a, const float* x, float* y, int n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

// Each function below returns cudaSuccess, or the error of the first CUDA call that failed. None throws or exits.

// Allocates two device arrays of n floats, and sets *deviceX and *deviceY. If it fails, it leaves nothing allocated.
cudaError_t allocate(float** deviceX, float** deviceY, int n) {
    // TODO(allocate): allocate both arrays, or neither.
    return cudaErrorNotYetImplemented;
}

// Copies the host arrays x and y, of n floats each, into the device arrays.
cudaError_t upload(float* deviceX, float* deviceY, const float* x, const float* y, int n) {
    // TODO(upload): copy both arrays to the device.
    return cudaErrorNotYetImplemented;
}

// Runs saxpy on the device arrays, and waits for it. It fails if the kernel cannot start, or if it dies on the way.
cudaError_t compute(float a, const float* deviceX, float* deviceY, int n) {
    // TODO(compute): launch saxpy, find out whether it started, then wait and find out whether it finished.
    return cudaErrorNotYetImplemented;
}

// Copies n floats from the device array into the host array y.
cudaError_t download(float* y, const float* deviceY, int n) {
    // TODO(download): copy the result to the host.
    return cudaErrorNotYetImplemented;
}

// Frees both device arrays. If freeing one fails, it still frees the other.
cudaError_t release(float* deviceX, float* deviceY) {
    // TODO(release): free both arrays, whatever happens, and return the first error.
    return cudaErrorNotYetImplemented;
}

// Sets y[i] = a * x[i] + y[i] in host arrays, by way of the device. It stops work at the first error, and on every
// path it frees what it allocated.
cudaError_t saxpyOnDevice(float a, const float* x, float* y, int n) {
    // TODO(round-trip): put the five functions above together.
    return cudaErrorNotYetImplemented;
}

// The rest of the program is given.

// Turns Celsius into Fahrenheit, as 1.8 * x + 32. Multiples of 5 degrees give whole numbers, which are easy to check.
int convertAndCheck(int n) {
    std::vector<float> celsius(n);
    for (int i = 0; i < n; ++i) celsius[i] = 5.0f * (i % 1000);
    std::vector<float> fahrenheit(n, 32.0f);

    const cudaError_t error = saxpyOnDevice(1.8f, celsius.data(), fahrenheit.data(), n);
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUDA failed with %s: %s\n", cudaGetErrorName(error), cudaGetErrorString(error));
        return EXIT_FAILURE;
    }
    for (int i = 0; i < n; ++i) {
        if (!(std::abs(fahrenheit[i] - (9 * (i % 1000) + 32)) < 0.01f)) {
            std::printf("Results are INVALID: element %d says that %g C is %g F\n", i, celsius[i], fahrenheit[i]);
            return EXIT_FAILURE;
        }
    }
    std::printf("Converted %d temperatures. The last is %g C, or %g F\n", n, celsius.back(), fahrenheit.back());
    std::printf("Results are VALID\n");
    return EXIT_SUCCESS;
}

int main(int argc, char** argv) {
    char* rest = nullptr;
    const long long n = argc > 1 ? std::strtoll(argv[1], &rest, 10) : 1'000'000;
    if (argc > 2 || (rest != nullptr && *rest != '\0') || n < 1 || n > INT_MAX) {
        std::fprintf(stderr, "usage: device_memory [length], where length is a whole number from 1 to %d\n", INT_MAX);
        return 2;
    }
    return convertAndCheck(static_cast<int>(n));
}
