// compaction.cu in one pass, which reads x once. compactInOnePass, its helpers and its launch are new.
//
// usage: tuned [length]
#include <cstdio>
#include <cstdlib>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/timers.cuh>
#include <vector>

constexpr int tileSize = 512;              // elements in a tile, and threads in the block that has it
constexpr int lanes = 32;                  // threads in a warp
constexpr int warps = tileSize / lanes;    // in a block
constexpr unsigned allLanes = 0xFFFFFFFF;  // the mask that names every lane

// The next three kernels are launched with one block of tileSize threads for each tile. The last tile may be short.

// Puts the elements above the threshold at the front of `kept`, in any order, and counts them in *count, which is 0.
__global__ void keepInAnyOrder(const int* x, int* kept, unsigned* count, int n, int threshold) {
    const unsigned i = blockIdx.x * tileSize + threadIdx.x;
    if (i < n && x[i] > threshold) kept[atomicAdd(count, 1)] = x[i];
}

// Sets counts[b] to the number of elements of tile b that are above the threshold.
__global__ void countKept(const int* x, unsigned* counts, int n, int threshold) {
    const unsigned i = blockIdx.x * tileSize + threadIdx.x;
    const unsigned votes = __syncthreads_count(i < n && x[i] > threshold);
    if (threadIdx.x == 0) counts[blockIdx.x] = votes;
}

// Copies the elements of tile b that are above the threshold, in order, to kept[starts[b]] and the places after it.
__global__ void scatterKept(const int* x, const unsigned* starts, int* kept, int n, int threshold) {
    __shared__ unsigned warpCounts[warps];
    const unsigned i = blockIdx.x * tileSize + threadIdx.x;
    const unsigned lane = threadIdx.x % lanes;
    const unsigned warp = threadIdx.x / lanes;

    const int value = i < n ? x[i] : threshold;  // so that a thread past the end keeps nothing
    const unsigned keepers = __ballot_sync(allLanes, value > threshold);
    if (lane == 0) warpCounts[warp] = __popc(keepers);
    __syncthreads();  // each warp needs the counts of those before it

    const unsigned lowerLanes = (1U << lane) - 1;
    unsigned place = starts[blockIdx.x] + __popc(keepers & lowerLanes);
    for (unsigned earlier = 0; earlier < warp; ++earlier) place += warpCounts[earlier];
    if (value > threshold) kept[place] = value;
}

// What a tile has told the others. State and sum share one word, so a reader gets both or neither, with no fence.
enum State : unsigned { silent, ownSum, sumSoFar };

struct alignas(128) Notice {  // a cache line each, so that neighbours do not queue for one
    volatile unsigned long long word;

    __device__ void post(State state, unsigned sum) { word = static_cast<unsigned long long>(state) << 32 | sum; }
};

// Decoupled look-back (Merrill and Garland, 2016): returns the sum of all earlier tiles. A whole warp calls it.
// It adds up their own sums, nearest first and 32 at a time, until it meets a tile that knows the sum so far.
__device__ unsigned lookBack(Notice* notices, int tile, unsigned tileSum) {
    const int lane = threadIdx.x % lanes;
    if (lane == 0) notices[tile].post(ownSum, tileSum);

    unsigned before = 0;
    unsigned knowers = 0;
    for (int other = tile - 1 - lane; knowers == 0; other -= lanes) {
        unsigned long long word = static_cast<unsigned long long>(sumSoFar) << 32;  // nothing lies before tile 0
        do {
            if (other >= 0) word = notices[other].word;
        } while (__any_sync(allLanes, word >> 32 == silent));
        knowers = __ballot_sync(allLanes, word >> 32 == sumSoFar);
        unsigned part = (knowers & ((1U << lane) - 1)) == 0 ? static_cast<unsigned>(word) : 0;
        for (int bit = lanes / 2; bit > 0; bit /= 2) part += __shfl_xor_sync(allLanes, part, bit);
        before += part;
    }
    if (lane == 0) notices[tile].post(sumSoFar, before + tileSum);
    return before;
}

// Numbers the blocks in the order in which they start. A block then waits only for blocks that are already running.
__device__ unsigned takeTile(unsigned* tilesTaken) {
    __shared__ unsigned tile;
    if (threadIdx.x == 0) tile = atomicAdd(tilesTaken, 1);
    __syncthreads();
    return tile;
}

constexpr int passThreads = 256;
constexpr int passWarps = passThreads / lanes;
constexpr int rows = 32;  // of 32 elements, for each warp. Long tiles mean few look-backs, and many loads under way
constexpr int passTileSize = passThreads * rows;

// Each warp packs what it keeps in shared memory, where that waits while the block learns how much was kept before it.
__global__ void __launch_bounds__(passThreads)
    compactInOnePass(const int* __restrict__ x, int* __restrict__ kept, unsigned* count, int n, int threshold,
                     Notice* notices, unsigned* tilesTaken) {
    __shared__ int packed[passWarps][rows * lanes];
    __shared__ unsigned warpCounts[passWarps];
    __shared__ unsigned tileStart;
    const unsigned lane = threadIdx.x % lanes;
    const unsigned warp = threadIdx.x / lanes;
    const unsigned tile = takeTile(tilesTaken);
    const unsigned first = tile * passTileSize + warp * rows * lanes + lane;

    int values[rows];
#pragma unroll
    for (int row = 0; row < rows; ++row) values[row] = first + row * lanes < n ? x[first + row * lanes] : threshold;
    unsigned warpCount = 0;
#pragma unroll
    for (const int value : values) {
        const unsigned keepers = __ballot_sync(allLanes, value > threshold);
        if (value > threshold) packed[warp][warpCount + __popc(keepers & ((1U << lane) - 1))] = value;
        warpCount += __popc(keepers);
    }
    if (lane == 0) warpCounts[warp] = warpCount;
    __syncthreads();

    if (warp == 0) {
        unsigned tileCount = 0;
        for (const unsigned ofWarp : warpCounts) tileCount += ofWarp;
        const unsigned before = lookBack(notices, tile, tileCount);
        if (lane == 0) tileStart = before;
        if (lane == 0 && tile == gridDim.x - 1) *count = before + tileCount;
    }
    __syncthreads();

    unsigned start = tileStart;
    for (unsigned earlier = 0; earlier < warp; ++earlier) start += warpCounts[earlier];
    for (unsigned i = lane; i < warpCount; i += lanes) kept[start + i] = packed[warp][i];
}

// Has the device put the elements above the threshold at the front of `kept`, in order, and set *count to their number.
// `scratch` has n / 64 + 1024 elements, for any use. All the pointers are device pointers.
void launchCompact(const int* x, int* kept, unsigned* count, int n, int threshold, unsigned* scratch) {
    const int tiles = (n - 1) / passTileSize + 1;
    Notice* const notices = reinterpret_cast<Notice*>(scratch);
    unsigned* const tilesTaken = reinterpret_cast<unsigned*>(notices + tiles);
    CUDA_CHECK(cudaMemsetAsync(scratch, 0, (tiles + 1) * sizeof(Notice)));
    compactInOnePass<<<tiles, passThreads>>>(x, kept, count, n, threshold, notices, tilesTaken);
    CUDA_CHECK_LAUNCH();
}

// The rest of the program is given.

constexpr int longest = 1'000'000'000;

bool filterRandomValues(int n) {
    const int threshold = 49;
    std::vector<int> values(n), expected;
    for (int& value : values) {
        value = lrand48() % 100;
        if (value > threshold) expected.push_back(value);
    }

    const cudalab::DeviceBuffer<int> x(values);
    cudalab::DeviceBuffer<int> kept(n);
    cudalab::DeviceBuffer<unsigned> count(1), scratch(n / 64 + 1024);
    cudalab::EventTimer timer;
    float milliseconds = 0;
    for (int run = 0; run < 2; ++run) {  // the first also loads the kernels' code
        timer.start();
        launchCompact(x.data(), kept.data(), count.data(), n, threshold, scratch.data());
        milliseconds = timer.stop();
    }

    std::vector<int> result(expected.size());
    kept.copyTo(result.data(), result.size());
    const unsigned keptCount = count.toVector()[0];
    const bool valid = keptCount == expected.size() && result == expected;
    std::printf("Kept %u of %d in %.3f ms, %.1f GB/s. Results are %s\n", keptCount, n, milliseconds,
                (n + expected.size()) * sizeof(int) / milliseconds / 1e6, valid ? "VALID" : "INVALID");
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
        return filterRandomValues(static_cast<int>(n)) ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
