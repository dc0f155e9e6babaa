// A filter: keeps the elements that are above a threshold, with no gaps between them.
//
// usage: compaction [length]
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
    // TODO(any-order): let each element that stays claim the next free place.
}

// Sets counts[b] to the number of elements of tile b that are above the threshold.
__global__ void countKept(const int* x, unsigned* counts, int n, int threshold) {
    // TODO(count): count the block's votes, and let one thread store that.
}

// Copies the elements of tile b that are above the threshold, in order, to kept[starts[b]] and the places after it.
__global__ void scatterKept(const int* x, const unsigned* starts, int* kept, int n, int threshold) {
    // TODO(scatter): add up what earlier tiles, earlier warps and lower lanes keep.
}

struct Sums {
    unsigned before;  // over the threads before this one
    unsigned total;   // over the whole block
};

// Given: an exclusive scan of one value from each thread. All tileSize threads of the block must call it together.
__device__ Sums scanBlock(unsigned value) {
    __shared__ unsigned warpSums[warps];
    const unsigned lane = threadIdx.x % lanes;
    const unsigned warp = threadIdx.x / lanes;
    unsigned inWarp = value;
    for (int gap = 1; gap < lanes; gap *= 2) {
        const unsigned below = __shfl_up_sync(allLanes, inWarp, gap);
        if (lane >= gap) inWarp += below;
    }
    if (lane == lanes - 1) warpSums[warp] = inWarp;
    __syncthreads();

    Sums sums{inWarp - value, 0};
    for (int other = 0; other < warps; ++other) {
        if (other == warp) sums.before += sums.total;
        sums.total += warpSums[other];
    }
    __syncthreads();  // the next call overwrites warpSums
    return sums;
}

// Given: replaces each count by the sum of those before it, and sets *total to the sum of all.
// Launch it as one block of tileSize threads.
__global__ void scanCounts(unsigned* counts, int tiles, unsigned* total) {
    unsigned carry = 0;
    for (unsigned first = 0; first < tiles; first += tileSize) {
        const unsigned i = first + threadIdx.x;
        const Sums sums = scanBlock(i < tiles ? counts[i] : 0);
        if (i < tiles) counts[i] = carry + sums.before;
        carry += sums.total;
    }
    if (threadIdx.x == 0) *total = carry;
}

// Has the device put the elements above the threshold at the front of `kept`, in order, and set *count to their number.
// `scratch` has n / 64 + 1024 elements, for any use. All the pointers are device pointers.
void launchCompact(const int* x, int* kept, unsigned* count, int n, int threshold, unsigned* scratch) {
    // TODO(launch): count, scan and scatter.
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
