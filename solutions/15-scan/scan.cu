// Running totals: y[i] = x[0] + ... + x[i]. Sums wrap around, as unsigned numbers do.
//
// usage: scan [length]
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
    // BEGIN one-block: in shared memory, add the value 1, 2, 4, ... places down.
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
    // END one-block
}

// Returns the sum of `value` over this lane and those below it. All 32 lanes must call it together.
__device__ unsigned warpScan(unsigned value) {
    // BEGIN warp-scan: the same doubling, by shuffles.
    for (int gap = 1; gap < lanes; gap *= 2) {
        const unsigned below = __shfl_up_sync(allLanes, value, gap);
        if (threadIdx.x % lanes >= gap) value += below;
    }
    return value;
    // END warp-scan, stub: return value;
}

// Block b sets tile b of y to the running totals of that tile of x alone, and totals[b] to the tile's sum.
// It is launched with one block of tileSize threads for each tile. The last tile may be short.
__global__ void scanTiles(const unsigned* x, unsigned* y, unsigned* totals, int n) {
    // BEGIN tiles: scan each warp, scan the warps' sums, and add those before your own.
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
    // END tiles
}

// Adds to each element of y the sum of all the tiles before its own. scannedTotals[b] is the sum of tiles 0 to b.
// It is launched as scanTiles is.
__global__ void addEarlierTiles(unsigned* y, const unsigned* scannedTotals, int n) {
    // BEGIN offsets: add one of scannedTotals to each element that has a tile before it.
    const unsigned i = blockIdx.x * tileSize + threadIdx.x;
    if (blockIdx.x > 0 && i < n) y[i] += scannedTotals[blockIdx.x - 1];
    // END offsets
}

// Has the device set y to the running totals of x. `scratch` has n / 64 + 1024 elements, for any use.
// All three are device pointers.
void launchScan(const unsigned* x, unsigned* y, int n, unsigned* scratch) {
    // BEGIN launch: scan the tiles, scan their totals, and add the earlier tiles.
    const int tiles = (n - 1) / tileSize + 1;
    unsigned* const totals = scratch;
    scanTiles<<<tiles, tileSize>>>(x, y, totals, n);
    CUDA_CHECK_LAUNCH();
    if (tiles == 1) return;

    unsigned* const scannedTotals = totals + tiles;
    launchScan(totals, scannedTotals, tiles, scannedTotals + tiles);
    addEarlierTiles<<<tiles, tileSize>>>(y, scannedTotals, n);
    CUDA_CHECK_LAUNCH();
    // END launch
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
