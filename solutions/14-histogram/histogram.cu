// Counts how often each of the 256 values of a byte occurs, as in the histogram of a photograph's brightness.
//
// usage: histogram [length]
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
    // BEGIN global: loop over the grid's elements, and count each straight into its bin.
    const size_t stride = size_t{gridDim.x} * blockDim.x;
    for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) atomicAdd(&bins[x[i]], 1);
    // END global
}

// Does the same, under the same launches, with at most one atomic operation on each of `bins` for each block.
__global__ void countInShared(const unsigned char* x, unsigned* bins, int n) {
    // BEGIN shared: clear the block's own bins, count into them, and add them to `bins`.
    __shared__ unsigned ownBins[binCount];
    for (unsigned bin = threadIdx.x; bin < binCount; bin += blockDim.x) ownBins[bin] = 0;
    __syncthreads();  // no thread counts until every bin is clear

    const size_t stride = size_t{gridDim.x} * blockDim.x;
    for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) atomicAdd(&ownBins[x[i]], 1);
    __syncthreads();  // no bin is read until every thread has counted

    for (unsigned bin = threadIdx.x; bin < binCount; bin += blockDim.x) {
        if (ownBins[bin] > 0) atomicAdd(&bins[bin], ownBins[bin]);
    }
    // END shared
}

// Has the device set `bins`, whatever they hold now, to the histogram of x. Both are device pointers.
void launchHistogram(const unsigned char* x, unsigned* bins, int n) {
    // BEGIN launch: clear the bins, choose a grid, and launch your faster kernel.
    // Every block pays for clearing and merging 256 bins, so there are only about as many as a large card holds at
    // once.
    const int blockSize = 256;
    const int mostBlocks = 1024;
    CUDA_CHECK(cudaMemsetAsync(bins, 0, binCount * sizeof(unsigned)));
    countInShared<<<std::min((n - 1) / blockSize + 1, mostBlocks), blockSize>>>(x, bins, n);
    CUDA_CHECK_LAUNCH();
    // END launch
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
