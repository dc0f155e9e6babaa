// Adds up an array on the GPU in three ways, and times them.
//
// usage: reduction [length]
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/timers.cuh>
#include <vector>

constexpr int oneBlockSize = 1024;  // threads in sumOneBlock's only block
constexpr int blockSize = 256;      // threads in each block of the other two kernels
constexpr int lanes = 32;           // threads in a warp

// Sets *sum to the sum of x[0] to x[n - 1]. It is launched as one block of oneBlockSize threads.
__global__ void sumOneBlock(const float* x, float* sum, int n) {
    // BEGIN one-block: each thread adds up its share of x, then the block folds those sums in shared memory.
    __shared__ float partial[oneBlockSize];
    const unsigned thread = threadIdx.x;

    float mine = 0;
    for (size_t i = thread; i < n; i += oneBlockSize) mine += x[i];
    partial[thread] = mine;

    for (int half = oneBlockSize / 2; half > 0; half /= 2) {
        __syncthreads();  // this level reads what other threads wrote in the last
        if (thread < half) partial[thread] += partial[thread + half];
    }
    if (thread == 0) *sum = partial[0];
    // END one-block
}

// Adds the sum of x[0] to x[n - 1] to *sum. It is launched as any number of blocks of blockSize threads.
__global__ void sumManyBlocks(const float* x, float* sum, int n) {
    // BEGIN many-blocks: the same tree after a grid-stride loop, and then one atomic addition for the block.
    __shared__ float partial[blockSize];
    const unsigned thread = threadIdx.x;

    float mine = 0;
    const size_t stride = size_t{gridDim.x} * blockSize;
    for (size_t i = size_t{blockIdx.x} * blockSize + thread; i < n; i += stride) mine += x[i];
    partial[thread] = mine;

    for (int half = blockSize / 2; half > 0; half /= 2) {
        __syncthreads();
        if (thread < half) partial[thread] += partial[thread + half];
    }
    if (thread == 0) atomicAdd(sum, partial[0]);
    // END many-blocks
}

// Returns, in lane 0, the sum of `value` over the warp. All 32 lanes must call it together.
__device__ float warpSum(float value) {
    // BEGIN shuffles-warp: fold the warp in half five times, with __shfl_down_sync.
    for (int half = lanes / 2; half > 0; half /= 2) value += __shfl_down_sync(0xFFFFFFFF, value, half);
    return value;
    // END shuffles-warp, stub: return value;
}

// Does what sumManyBlocks does, under the same launches, with one barrier in place of eight.
__global__ void sumWithShuffles(const float* x, float* sum, int n) {
    // BEGIN shuffles: sum each warp with warpSum, pass those sums through shared memory, and let one warp add them up.
    constexpr int warps = blockSize / lanes;
    __shared__ float warpSums[warps];
    const unsigned lane = threadIdx.x % lanes;
    const unsigned warp = threadIdx.x / lanes;

    float mine = 0;
    const size_t stride = size_t{gridDim.x} * blockSize;
    for (size_t i = size_t{blockIdx.x} * blockSize + threadIdx.x; i < n; i += stride) mine += x[i];

    const float ofWarp = warpSum(mine);
    if (lane == 0) warpSums[warp] = ofWarp;
    __syncthreads();

    if (warp == 0) {
        const float ofBlock = warpSum(lane < warps ? warpSums[lane] : 0);
        if (lane == 0) atomicAdd(sum, ofBlock);
    }
    // END shuffles
}

// Has the device set *sum, whatever it holds now, to the sum of x[0] to x[n - 1]. Both are device pointers.
void launchSum(const float* x, float* sum, int n) {
    // BEGIN launch: clear *sum, choose a grid that keeps the device busy, and launch your fastest kernel.
    // This is several times what a large card holds at once, so that no multiprocessor idles for long at the end, and
    // yet few enough that in a long array each thread adds many elements before it pays for the tree.
    const int mostBlocks = 4096;
    const int blocks = std::min((n - 1) / blockSize + 1, mostBlocks);
    CUDA_CHECK(cudaMemsetAsync(sum, 0, sizeof(float)));
    sumWithShuffles<<<blocks, blockSize>>>(x, sum, n);
    CUDA_CHECK_LAUNCH();
    // END launch
}

// The rest of the program is given.

// Runs `start` on a cleared sum and prints its speed. Says whether the sum came out as expected.
template <typename Start>
bool measure(const char* name, cudalab::DeviceBuffer<float>& sum, int n, float expected, Start start) {
    cudalab::EventTimer timer;
    float milliseconds = 0;
    for (int run = 0; run < 2; ++run) {  // the first also loads the kernel's code
        CUDA_CHECK(cudaMemset(sum.data(), 0, sum.bytes()));
        timer.start();
        start();
        CUDA_CHECK_LAUNCH();
        milliseconds = timer.stop();
    }
    const float result = sum.toVector()[0];
    std::printf("%-16s %9.3f ms %8.1f GB/s   sum %.0f is %s\n", name, milliseconds,
                n * sizeof(float) / milliseconds / 1e6, result, result == expected ? "VALID" : "INVALID");
    return result == expected;
}

int compareKernels(int n) {
    // These are small whole numbers of both signs, so their float sum is exact in any order.
    std::vector<float> values(n);
    float expected = 0;
    for (float& value : values) expected += value = static_cast<float>(lrand48() % 21 - 10);

    const cudalab::DeviceBuffer<float> deviceValues(values);
    cudalab::DeviceBuffer<float> total(1);
    const float* const x = deviceValues.data();
    float* const sum = total.data();
    const int blocks = 1024;

    bool valid = measure("sumOneBlock", total, n, expected, [=] { sumOneBlock<<<1, oneBlockSize>>>(x, sum, n); });
    valid &= measure("sumManyBlocks", total, n, expected, [=] { sumManyBlocks<<<blocks, blockSize>>>(x, sum, n); });
    valid &= measure("sumWithShuffles", total, n, expected, [=] { sumWithShuffles<<<blocks, blockSize>>>(x, sum, n); });
    valid &= measure("launchSum", total, n, expected, [=] { launchSum(x, sum, n); });
    return valid ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char** argv) {
    char* rest = nullptr;
    const long long n = argc > 1 ? std::strtoll(argv[1], &rest, 10) : 4'000'000;
    if (argc > 2 || (rest != nullptr && *rest != '\0') || n < 1 || n > INT_MAX) {
        std::fprintf(stderr, "usage: reduction [length], where length is a whole number from 1 to %d\n", INT_MAX);
        return 2;
    }
    try {
        return compareKernels(static_cast<int>(n));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
