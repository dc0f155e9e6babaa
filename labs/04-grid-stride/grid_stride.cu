// Fills two managed arrays and multiplies them, under grids from one thread to one thread an element.
//
// usage: grid_stride [length]
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cudalab/check.cuh>
#include <cudalab/timers.cuh>

// Sets values[i] = i + offset for every i below n, under any 1-D launch.
__global__ void fillWithIndex(unsigned* values, unsigned offset, int n) {
    // TODO(fill): start at this thread's number in the grid, and step by the number of threads in the grid.
}

// Sets c[i] = a[i] * b[i] for every i below n, under any 1-D launch.
__global__ void multiply(const unsigned* a, const unsigned* b, unsigned* c, int n) {
    // TODO(multiply): the same loop, with another body.
}

// Returns a new array of n elements that both the host and the device can use. The caller frees it with cudaFree.
unsigned* allocateManaged(int n) {
    // TODO(allocate): allocate managed memory, and check the call.
    return nullptr;
}

// Runs multiply on managed arrays, with exactly this launch shape. When it returns, the host may read c.
void multiplyManaged(const unsigned* a, const unsigned* b, unsigned* c, int n, int blocks, int threadsPerBlock) {
    // TODO(launch): launch multiply, check the launch, and wait for it.
}

// The rest of the program is given.

// Computes i * (i + 1) for each i, under one launch shape. Prints the time, and says whether the result is right.
bool tryShape(unsigned* a, unsigned* b, unsigned* c, int n, int blocks, int threadsPerBlock) {
    fillWithIndex<<<blocks, threadsPerBlock>>>(a, 0, n);
    fillWithIndex<<<blocks, threadsPerBlock>>>(b, 1, n);
    CUDA_CHECK_LAUNCH();
    CUDA_CHECK(cudaMemset(c, 0xFF, n * sizeof(unsigned)));  // the last shape's answer must not count for this one

    cudalab::EventTimer timer;
    timer.start();
    multiplyManaged(a, b, c, n, blocks, threadsPerBlock);
    const float milliseconds = timer.stop();

    unsigned i = 0;
    while (i < n && c[i] == i * (i + 1)) ++i;
    std::printf("%8d %8d %10.3f   ", blocks, threadsPerBlock, milliseconds);
    if (i < n) {
        std::printf("INVALID: c[%u] is %u\n", i, c[i]);
        return false;
    }
    std::printf("VALID\n");
    return true;
}

int tryShapes(int n) {
    unsigned* const a = allocateManaged(n);
    unsigned* const b = allocateManaged(n);
    unsigned* const c = allocateManaged(n);
    if (a == nullptr || b == nullptr || c == nullptr) throw std::runtime_error("allocateManaged returned no array");

    int multiprocessors = 0;
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    const int shapes[][2] = {{1, 1}, {1, 32}, {1, 256}, {multiprocessors, 256}, {(n - 1) / 256 + 1, 256}};

    std::printf("  blocks  threads         ms\n");
    bool valid = true;
    for (const auto& [blocks, threadsPerBlock] : shapes) valid &= tryShape(a, b, c, n, blocks, threadsPerBlock);
    for (unsigned* array : {a, b, c}) CUDA_CHECK(cudaFree(array));
    return valid ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char** argv) {
    char* rest = nullptr;
    const long long n = argc > 1 ? std::strtoll(argv[1], &rest, 10) : 500'000;
    if (argc > 2 || (rest != nullptr && *rest != '\0') || n < 1 || n > INT_MAX) {
        std::fprintf(stderr, "usage: grid_stride [length], where length is a whole number from 1 to %d\n", INT_MAX);
        return 2;
    }
    try {
        return tryShapes(static_cast<int>(n));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
