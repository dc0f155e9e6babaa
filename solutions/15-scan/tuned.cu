// scan.cu in one pass, which reads and writes each element once. scanInOnePass, its helpers and its launch are new.
//
// usage: tuned [length]
#include <cstdio>
#include <cstdlib>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/timers.cuh>
#include <vector>

constexpr int tileSize = 1024;             // elements in a tile, and threads in the block that has it
constexpr int lanes = 32;                  // threads in a warp
constexpr unsigned allLanes = 0xFFFFFFFF;  // the mask that names them all

// Sets y to the running totals of x, where n is at most tileSize. It is launched as one block of tileSize threads.
__global__ void scanOneBlock(const unsigned* x, unsigned* y, int n) {
    __shared__ unsigned sums[tileSize];
    const unsigned i = threadIdx.x;
    unsigned sum = i < n ? x[i] : 0;
    for (unsigned gap = 1; gap < tileSize; gap *= 2) {
        sums[i] = sum;
        __syncthreads();  // every value is written before any is read
        if (i >= gap) sum += sums[i - gap];
        __syncthreads();  // and read before the next level overwrites it
    }
    if (i < n) y[i] = sum;
}

// Returns the sum of `value` over this lane and those below it. All 32 lanes must call it together.
__device__ unsigned warpScan(unsigned value) {
    for (int gap = 1; gap < lanes; gap *= 2) {
        const unsigned below = __shfl_up_sync(allLanes, value, gap);
        if (threadIdx.x % lanes >= gap) value += below;
    }
    return value;
}

// Block b sets tile b of y to the running totals of that tile of x alone, and totals[b] to the tile's sum.
// It is launched with one block of tileSize threads for each tile. The last tile may be short.
__global__ void scanTiles(const unsigned* x, unsigned* y, unsigned* totals, int n) {
    static_assert(tileSize / lanes == lanes, "one warp scans the warps' sums");
    __shared__ unsigned warpSums[lanes];
    const unsigned i = blockIdx.x * tileSize + threadIdx.x;
    const unsigned lane = threadIdx.x % lanes;
    const unsigned warp = threadIdx.x / lanes;

    unsigned sum = warpScan(i < n ? x[i] : 0);
    if (lane == lanes - 1) warpSums[warp] = sum;
    __syncthreads();  // warp 0 needs every warp's sum
    if (warp == 0) warpSums[lane] = warpScan(warpSums[lane]);
    __syncthreads();  // and every warp needs its result

    if (warp > 0) sum += warpSums[warp - 1];
    if (i < n) y[i] = sum;
    if (threadIdx.x == tileSize - 1) totals[blockIdx.x] = sum;
}

// Adds to each element of y the sum of all the tiles before its own. scannedTotals[b] is the sum of tiles 0 to b.
// It is launched as scanTiles is.
__global__ void addEarlierTiles(unsigned* y, const unsigned* scannedTotals, int n) {
    const unsigned i = blockIdx.x * tileSize + threadIdx.x;
    if (blockIdx.x > 0 && i < n) y[i] += scannedTotals[blockIdx.x - 1];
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
constexpr int quadsPerThread = 8;  // long tiles mean few look-backs, and many loads under way at once
constexpr int quadsPerTile = passThreads * quadsPerThread;

__device__ uint4 plus(uint4 quad, unsigned sum) { return {quad.x + sum, quad.y + sum, quad.z + sum, quad.w + sum}; }

// A tile waits in registers while its block learns the sum before it. Each warp has a stretch of it, in rows of 32
// quads.
__global__ void __launch_bounds__(passThreads, 4)
    scanInOnePass(const unsigned* __restrict__ x, unsigned* __restrict__ y, int n, Notice* notices,
                  unsigned* tilesTaken) {
    __shared__ unsigned warpSums[passWarps];
    const unsigned lane = threadIdx.x % lanes;
    const unsigned warp = threadIdx.x / lanes;
    const unsigned tile = takeTile(tilesTaken);
    const unsigned first = tile * quadsPerTile + warp * lanes * quadsPerThread + lane;
    const unsigned quadCount = n / 4;

    uint4 quads[quadsPerThread];
#pragma unroll
    for (int row = 0; row < quadsPerThread; ++row) {
        const unsigned i = first + row * lanes;
        quads[row] = i < quadCount ? reinterpret_cast<const uint4*>(x)[i] : uint4{};
    }
    unsigned warpSum = 0;
#pragma unroll
    for (uint4& quad : quads) {
        quad.y += quad.x;
        quad.z += quad.y;
        quad.w += quad.z;
        quad = plus(quad, warpSum + warpScan(quad.w) - quad.w);
        warpSum = __shfl_sync(allLanes, quad.w, lanes - 1);
    }
    if (lane == 0) warpSums[warp] = warpSum;
    __syncthreads();

    if (warp == 0) {
        const unsigned own = lane < passWarps ? warpSums[lane] : 0;
        const unsigned inTile = warpScan(own);
        unsigned sum = lookBack(notices, tile, __shfl_sync(allLanes, inTile, lanes - 1)) + inTile;
        if (lane < passWarps) warpSums[lane] = sum - own;
        if (tile == gridDim.x - 1 && lane == lanes - 1) {
            for (unsigned i = 4 * quadCount; i < n; ++i) y[i] = sum += x[i];  // up to three are in no quad
        }
    }
    __syncthreads();

    const unsigned before = warpSums[warp];
#pragma unroll
    for (int row = 0; row < quadsPerThread; ++row) {
        const unsigned i = first + row * lanes;
        if (i < quadCount) reinterpret_cast<uint4*>(y)[i] = plus(quads[row], before);
    }
}

// Has the device set y to the running totals of x. `scratch` has n / 64 + 1024 elements, for any use.
// All three are device pointers.
void launchScan(const unsigned* x, unsigned* y, int n, unsigned* scratch) {
    const int tiles = (n - 1) / (4 * quadsPerTile) + 1;
    Notice* const notices = reinterpret_cast<Notice*>(scratch);
    unsigned* const tilesTaken = reinterpret_cast<unsigned*>(notices + tiles);
    CUDA_CHECK(cudaMemsetAsync(scratch, 0, (tiles + 1) * sizeof(Notice)));
    scanInOnePass<<<tiles, passThreads>>>(x, y, n, notices, tilesTaken);
    CUDA_CHECK_LAUNCH();
}

// The rest of the program is given.

constexpr int longest = 1'000'000'000;

bool scanRandomValues(int n) {
    std::vector<unsigned> values(n), expected(n);
    unsigned sum = 0;
    for (int i = 0; i < n; ++i) expected[i] = sum += values[i] = lrand48() % 10;

    const cudalab::DeviceBuffer<unsigned> x(values);
    cudalab::DeviceBuffer<unsigned> y(n), scratch(n / 64 + 1024);
    cudalab::EventTimer timer;
    float milliseconds = 0;
    for (int run = 0; run < 2; ++run) {  // the first also loads the kernels' code
        timer.start();
        launchScan(x.data(), y.data(), n, scratch.data());
        milliseconds = timer.stop();
    }

    const std::vector<unsigned> result = y.toVector();
    for (int i = 0; i < n && i < 8; ++i) std::printf("x[%d] = %u   y[%d] = %u\n", i, values[i], i, result[i]);
    std::printf("%.3f ms, %.1f GB/s. Results are %s\n", milliseconds, 2 * x.bytes() / milliseconds / 1e6,
                result == expected ? "VALID" : "INVALID");
    return result == expected;
}

int main(int argc, char** argv) {
    char* rest = nullptr;
    const long long n = argc > 1 ? std::strtoll(argv[1], &rest, 10) : 2'000'000;
    if (argc > 2 || (rest != nullptr && *rest != '\0') || n < 1 || n > longest) {
        std::fprintf(stderr, "usage: %s [length], where length is a whole number from 1 to %d\n", argv[0], longest);
        return 2;
    }
    try {
        return scanRandomValues(static_cast<int>(n)) ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
