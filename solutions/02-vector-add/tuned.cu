// vector_add.cu at the speed of memory. Only vecAddFour and its launch differ.
//
// usage: tuned [length]
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/timers.cuh>
#include <vector>

// Sets c[i] = a[i] + b[i] for every i below n. It must be right for any 1-D launch with at least n threads.
__global__ void vecAdd(const unsigned* a, const unsigned* b, unsigned* c, int n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

// Adds four elements a thread. With 16 bytes a load, fewer instructions keep more bytes in flight.
__global__ void vecAddFour(const unsigned* __restrict__ a, const unsigned* __restrict__ b, unsigned* __restrict__ c,
                           int n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned groups = n / 4;
    if (i < groups) {
        // cudaMalloc aligns an array to 256 bytes, so each group of four is aligned as a uint4 must be.
        const uint4 x = reinterpret_cast<const uint4*>(a)[i];
        const uint4 y = reinterpret_cast<const uint4*>(b)[i];
        reinterpret_cast<uint4*>(c)[i] = make_uint4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
    } else if (i == groups) {
        for (int rest = 4 * groups; rest < n; ++rest) c[rest] = a[rest] + b[rest];
    }
}

// Starts vecAddFour on the whole of the arrays, which are in device memory.
void launchVecAdd(const unsigned* a, const unsigned* b, unsigned* c, int n) {
    const int threadsPerBlock = 1024;
    const int threads = n / 4 + 1;  // the last one takes what does not fill a group
    vecAddFour<<<(threads - 1) / threadsPerBlock + 1, threadsPerBlock>>>(a, b, c, n);
    CUDA_CHECK_LAUNCH();
}

// Calls launchVecAdd once, and returns how long the device took, in milliseconds.
float timeVecAdd(const unsigned* a, const unsigned* b, unsigned* c, int n) {
    cudaEvent_t start, stop;
    CUDA_CHECK(cudaEventCreate(&start));
    CUDA_CHECK(cudaEventCreate(&stop));

    CUDA_CHECK(cudaEventRecord(start));
    launchVecAdd(a, b, c, n);
    CUDA_CHECK(cudaEventRecord(stop));
    CUDA_CHECK(cudaEventSynchronize(stop));  // so far the host has only queued the work

    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    CUDA_CHECK(cudaEventDestroy(start));
    CUDA_CHECK(cudaEventDestroy(stop));
    return milliseconds;
}

// Says whether c is the sum of a and b. These arrays are in host memory.
bool validate(const unsigned* a, const unsigned* b, const unsigned* c, int n) {
    for (int i = 0; i < n; ++i) {
        if (c[i] != a[i] + b[i]) return false;
    }
    return true;
}

// Prints the two times, then "Results are VALID" or "Results are INVALID". Returns the program's exit status.
int report(bool valid, float kernelMs, float hostMs) {
    std::printf("Kernel:     %.3f ms\n", kernelMs);
    std::printf("Validation: %.3f ms\n", hostMs);
    std::printf("Results are %s\n", valid ? "VALID" : "INVALID");
    return valid ? EXIT_SUCCESS : EXIT_FAILURE;
}

std::vector<unsigned> randomArray(int n) {
    std::vector<unsigned> values(n);
    for (unsigned& value : values) value = static_cast<unsigned>(mrand48());
    return values;
}

int addAndCheck(int n) {
    const std::vector<unsigned> a = randomArray(n);
    const std::vector<unsigned> b = randomArray(n);
    const cudalab::DeviceBuffer<unsigned> deviceA(a);
    const cudalab::DeviceBuffer<unsigned> deviceB(b);
    cudalab::DeviceBuffer<unsigned> deviceC(n);

    // A kernel's first launch also loads its code, which would spoil the timing.
    launchVecAdd(deviceA.data(), deviceB.data(), deviceC.data(), 1);
    const float kernelMs = timeVecAdd(deviceA.data(), deviceB.data(), deviceC.data(), n);
    const std::vector<unsigned> c = deviceC.toVector();

    const cudalab::HostTimer hostTimer;
    const bool valid = validate(a.data(), b.data(), c.data(), n);
    return report(valid, kernelMs, hostTimer.stop());
}

int main(int argc, char** argv) {
    char* rest = nullptr;
    const long long n = argc > 1 ? std::strtoll(argv[1], &rest, 10) : 1'000'000;
    if (argc > 2 || (rest != nullptr && *rest != '\0') || n < 1 || n > INT_MAX) {
        std::fprintf(stderr, "usage: vector_add [length], where length is a whole number from 1 to %d\n", INT_MAX);
        return 2;
    }
    try {
        srand48(std::time(nullptr));
        std::printf("Adding %lld elements\n", n);
        return addAndCheck(static_cast<int>(n));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
