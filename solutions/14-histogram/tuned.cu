// histogram.cu at the speed of memory. Only countByLanes, with its helper and its launch, is new.
//
// usage: tuned [length]
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/timers.cuh>
#include <string>
#include <vector>

constexpr int binCount = 256;

// Adds to bins[v] the number of elements of x that equal v. It is launched as any 1-D grid of any 1-D blocks.
__global__ void countInGlobal(const unsigned char* x, unsigned* bins, int n) {
    const size_t stride = size_t{gridDim.x} * blockDim.x;
    for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) atomicAdd(&bins[x[i]], 1);
}

// Does the same, under the same launches, with at most one atomic operation on each of `bins` for each block.
__global__ void countInShared(const unsigned char* x, unsigned* bins, int n) {
    __shared__ unsigned ownBins[binCount];
    for (unsigned bin = threadIdx.x; bin < binCount; bin += blockDim.x) ownBins[bin] = 0;
    __syncthreads();  // no thread counts until every bin is clear

    const size_t stride = size_t{gridDim.x} * blockDim.x;
    for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) atomicAdd(&ownBins[x[i]], 1);
    __syncthreads();  // no bin is read until every thread has counted

    for (unsigned bin = threadIdx.x; bin < binCount; bin += blockDim.x) {
        if (ownBins[bin] > 0) atomicAdd(&bins[bin], ownBins[bin]);
    }
}

constexpr int lanes = 32;
constexpr int wideBlockSize = 1024;

__device__ void countWord(unsigned word, unsigned (*ownBins)[lanes]) {
    for (int shift = 0; shift < 32; shift += 8) atomicAdd(&ownBins[(word >> shift) % binCount][threadIdx.x % lanes], 1);
}

// Two things make this faster. A thread loads 16 bytes at a time. And each lane has a copy of the bins that lies all in
// one bank, so a warp's additions never conflict, whatever the data.
__global__ void __launch_bounds__(wideBlockSize)
    countByLanes(const unsigned char* __restrict__ x, unsigned* bins, int n) {
    __shared__ unsigned ownBins[binCount][lanes];
    const unsigned lane = threadIdx.x % lanes;
    for (unsigned bin = threadIdx.x / lanes; bin < binCount; bin += wideBlockSize / lanes) ownBins[bin][lane] = 0;
    __syncthreads();

    // cudaMalloc aligns an array to 256 bytes, so each group of 16 is aligned as a uint4 must be.
    const uint4* const groups = reinterpret_cast<const uint4*>(x);
    const unsigned groupCount = n / sizeof(uint4);
    for (unsigned i = blockIdx.x * wideBlockSize + threadIdx.x; i < groupCount; i += gridDim.x * wideBlockSize) {
        const uint4 group = groups[i];
        for (const unsigned word : {group.x, group.y, group.z, group.w}) countWord(word, ownBins);
    }
    const size_t leftOver = groupCount * sizeof(uint4) + threadIdx.x;
    if (blockIdx.x == 0 && leftOver < n) atomicAdd(&ownBins[x[leftOver]][lane], 1);
    __syncthreads();

    if (threadIdx.x >= binCount) return;
    unsigned count = 0;
    for (int copy = 0; copy < lanes; ++copy) count += ownBins[threadIdx.x][copy ^ lane];  // each lane in another bank
    if (count > 0) atomicAdd(&bins[threadIdx.x], count);
}

// Has the device set `bins`, whatever they hold now, to the histogram of x. Both are device pointers.
void launchHistogram(const unsigned char* x, unsigned* bins, int n) {
    int device = 0;
    int multiprocessors = 0;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    const int rounds = (n - 1) / (wideBlockSize * sizeof(uint4)) + 1;
    CUDA_CHECK(cudaMemsetAsync(bins, 0, binCount * sizeof(unsigned)));
    countByLanes<<<std::min(rounds, 2 * multiprocessors), wideBlockSize>>>(x, bins, n);
    CUDA_CHECK_LAUNCH();
}

// The rest of the program is given.

constexpr int longest = INT_MAX;

// Runs `start` on cleared bins and prints its speed. Says whether the bins came out as expected.
template <typename Start>
bool measure(const char* name, cudalab::DeviceBuffer<unsigned>& bins, int n, const std::vector<unsigned>& expected,
             Start start) {
    cudalab::EventTimer timer;
    float milliseconds = 0;
    for (int run = 0; run < 2; ++run) {  // the first also loads the kernel's code
        CUDA_CHECK(cudaMemset(bins.data(), 0, bins.bytes()));
        timer.start();
        start();
        CUDA_CHECK_LAUNCH();
        milliseconds = timer.stop();
    }
    const bool valid = bins.toVector() == expected;
    std::printf("%-16s %9.3f ms %8.1f GB/s   %s\n", name, milliseconds, n / milliseconds / 1e6,
                valid ? "VALID" : "INVALID");
    return valid;
}

void draw(const std::vector<unsigned>& bins, int n) {
    const int binsPerBar = 16;
    for (int first = 0; first < binCount; first += binsPerBar) {
        double share = 0;
        for (int bin = first; bin < first + binsPerBar; ++bin) share += 1.0 * bins[bin] / n;
        const std::string bar(static_cast<size_t>(100 * std::min(share, 1.0)), '#');
        std::printf("%3d to %3d |%s\n", first, first + binsPerBar - 1, bar.c_str());
    }
}

bool compareKernels(int n) {
    // The product of two random shades is mostly dark, like a picture taken at night.
    std::vector<unsigned char> pixels(n);
    std::vector<unsigned> expected(binCount);
    for (unsigned char& pixel : pixels) ++expected[pixel = lrand48() % 256 * (lrand48() % 256) / 255];

    const cudalab::DeviceBuffer<unsigned char> devicePixels(pixels);
    cudalab::DeviceBuffer<unsigned> counts(binCount);
    const unsigned char* const x = devicePixels.data();
    unsigned* const bins = counts.data();

    bool valid = measure("countInGlobal", counts, n, expected, [=] { countInGlobal<<<1024, 256>>>(x, bins, n); });
    valid &= measure("countInShared", counts, n, expected, [=] { countInShared<<<1024, 256>>>(x, bins, n); });
    valid &= measure("launchHistogram", counts, n, expected, [=] { launchHistogram(x, bins, n); });
    draw(counts.toVector(), n);
    return valid;
}

int main(int argc, char** argv) {
    char* rest = nullptr;
    const long long n = argc > 1 ? std::strtoll(argv[1], &rest, 10) : 2'000'000;
    if (argc > 2 || (rest != nullptr && *rest != '\0') || n < 1 || n > longest) {
        std::fprintf(stderr, "usage: %s [length], where length is a whole number from 1 to %d\n", argv[0], longest);
        return 2;
    }
    try {
        return compareKernels(static_cast<int>(n)) ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
