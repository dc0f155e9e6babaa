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
    // TODO(one-block): in shared memory, add the value 1, 2, 4, ... places down.
}

// Returns the sum of `value` over this lane and those below it. All 32 lanes must call it together.
__device__ unsigned warpScan(unsigned value) {
    // TODO(warp-scan): the same doubling, by shuffles.
    return value;
}

// Block b sets tile b of y to the running totals of that tile of x alone, and totals[b] to the tile's sum.
// It is launched with one block of tileSize threads for each tile. The last tile may be short.
__global__ void scanTiles(const unsigned* x, unsigned* y, unsigned* totals, int n) {
    // TODO(tiles): scan each warp, scan the warps' sums, and add those before your own.
}

// Adds to each element of y the sum of all the tiles before its own. scannedTotals[b] is the sum of tiles 0 to b.
// It is launched as scanTiles is.
__global__ void addEarlierTiles(unsigned* y, const unsigned* scannedTotals, int n) {
    // TODO(offsets): add one of scannedTotals to each element that has a tile before it.
}

// Has the device set y to the running totals of x. `scratch` has n / 64 + 1024 elements, for any use.
// All three are device pointers.
void launchScan(const unsigned* x, unsigned* y, int n, unsigned* scratch) {
    // TODO(launch): scan the tiles, scan their totals, and add the earlier tiles.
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
