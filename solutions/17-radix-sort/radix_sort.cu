// Sorts unsigned keys, four bits at a time, from the lowest digit to the highest.
//
// usage: radix_sort [length]
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/timers.cuh>
#include <vector>

constexpr int digitBits = 4;
constexpr int digits = 1 << digitBits;     // the values that a digit can have
constexpr int tileSize = 512;              // keys in a tile, and threads in the block that has it
constexpr int lanes = 32;                  // threads in a warp
constexpr int warps = tileSize / lanes;    // in a block
constexpr unsigned allLanes = 0xFFFFFFFF;  // the mask that names every lane

__device__ unsigned digitOf(unsigned key, int shift) { return (key >> shift) % digits; }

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

// The next two kernels are launched with one block of tileSize threads for each tile. The last tile may be short.
// Their tables have a row for each digit, and a column for each tile.

// Sets counts[d * tiles + b] to the number of keys in tile b whose digit at `shift` is d.
__global__ void countDigits(const unsigned* keys, unsigned* counts, int n, int shift) {
    // BEGIN count: make the tile's histogram in shared memory, and store it as a column.
    __shared__ unsigned ownCounts[digits];
    const unsigned i = blockIdx.x * tileSize + threadIdx.x;
    if (threadIdx.x < digits) ownCounts[threadIdx.x] = 0;
    __syncthreads();  // no key is counted until the counts are clear
    if (i < n) atomicAdd(&ownCounts[digitOf(keys[i], shift)], 1);
    __syncthreads();  // no count is stored until every key is in
    if (threadIdx.x < digits) counts[threadIdx.x * gridDim.x + blockIdx.x] = ownCounts[threadIdx.x];
    // END count
}

// Copies the keys of tile b whose digit is d, in order, to moved[starts[d * tiles + b]] and the places after it.
__global__ void scatterKeys(const unsigned* keys, const unsigned* starts, unsigned* moved, int n, int shift) {
    // BEGIN scatter: sort the tile by this digit in shared memory, and then store it.
    __shared__ unsigned table[digits][warps + 1];  // the spare column puts a warp's entries in different banks
    __shared__ unsigned staged[tileSize];
    const unsigned i = blockIdx.x * tileSize + threadIdx.x;
    const unsigned lane = threadIdx.x % lanes;
    const unsigned warp = threadIdx.x / lanes;

    const unsigned key = i < n ? keys[i] : 0xFFFFFFFF;  // padding sorts to the end of the tile, where it came from
    const unsigned digit = digitOf(key, shift);
    const unsigned peers = __match_any_sync(allLanes, digit);
    const unsigned rank = __popc(peers & ((1U << lane) - 1));
    if (lane < digits) table[lane][warp] = 0;
    __syncwarp();  // the warp's column is clear
    if (rank == 0) table[digit][warp] = __popc(peers);
    __syncthreads();  // the table holds each warp's count of each digit

    const bool hasEntry = threadIdx.x < digits * warps;
    const unsigned before = scanBlock(hasEntry ? table[threadIdx.x / warps][threadIdx.x % warps] : 0).before;
    if (hasEntry) table[threadIdx.x / warps][threadIdx.x % warps] = before;
    __syncthreads();  // now it holds where those keys start in the sorted tile

    staged[table[digit][warp] + rank] = key;
    __syncthreads();  // the tile is sorted

    if (i >= n) return;
    const unsigned stagedKey = staged[threadIdx.x];
    const unsigned stagedDigit = digitOf(stagedKey, shift);
    moved[starts[stagedDigit * gridDim.x + blockIdx.x] + threadIdx.x - table[stagedDigit][0]] = stagedKey;
    // END scatter
}

// Given, with the next two: block d scans row d on its own. The rows' totals go just past the table.
__global__ void scanRows(unsigned* counts, int tiles) {
    unsigned* const row = counts + blockIdx.x * tiles;
    unsigned carry = 0;
    for (unsigned first = 0; first < tiles; first += tileSize) {
        const unsigned i = first + threadIdx.x;
        const Sums sums = scanBlock(i < tiles ? row[i] : 0);
        if (i < tiles) row[i] = carry + sums.before;
        carry += sums.total;
    }
    if (threadIdx.x == 0) counts[digits * tiles + blockIdx.x] = carry;
}

__global__ void addEarlierRows(unsigned* counts, int tiles) {
    const unsigned i = blockIdx.x * tileSize + threadIdx.x;
    if (i >= tiles) return;
    unsigned earlier = 0;
    for (int digit = 1; digit < digits; ++digit) {
        earlier += counts[digits * tiles + digit - 1];
        counts[digit * tiles + i] += earlier;
    }
}

// Has the device replace each of the table's counts by the sum of those before it. The 16 elements after the table are
// overwritten too.
void launchScanCounts(unsigned* counts, int tiles) {
    scanRows<<<digits, tileSize>>>(counts, tiles);
    addEarlierRows<<<(tiles - 1) / tileSize + 1, tileSize>>>(counts, tiles);
    CUDA_CHECK_LAUNCH();
}

// Has the device set `sorted` to the keys in rising order. `spare` has n elements and `scratch` has n / 4 + 4096, for
// any use. All the pointers are device pointers.
void launchSort(const unsigned* keys, unsigned* sorted, int n, unsigned* spare, unsigned* scratch) {
    // BEGIN launch: count, scan and scatter for each digit, so that the last pass ends in `sorted`.
    const int tiles = (n - 1) / tileSize + 1;
    const unsigned* from = keys;
    for (int shift = 0; shift < 32; shift += digitBits) {
        unsigned* const to = from == spare ? sorted : spare;  // the number of passes is even
        countDigits<<<tiles, tileSize>>>(from, scratch, n, shift);
        launchScanCounts(scratch, tiles);
        scatterKeys<<<tiles, tileSize>>>(from, scratch, to, n, shift);
        CUDA_CHECK_LAUNCH();
        from = to;
    }
    // END launch
}

// The rest of the program is given.

constexpr int longest = 1'000'000'000;

bool sortRandomKeys(int n) {
    std::vector<unsigned> values(n);
    for (unsigned& value : values) value = mrand48();

    const cudalab::DeviceBuffer<unsigned> keys(values);
    cudalab::DeviceBuffer<unsigned> sorted(n), spare(n), scratch(n / 4 + 4096);
    cudalab::EventTimer timer;
    float milliseconds = 0;
    for (int run = 0; run < 2; ++run) {  // the first also loads the kernels' code
        timer.start();
        launchSort(keys.data(), sorted.data(), n, spare.data(), scratch.data());
        milliseconds = timer.stop();
    }

    std::sort(values.begin(), values.end());
    const bool valid = sorted.toVector() == values;
    std::printf("Sorted %d keys in %.3f ms, %.2f G keys/s. Results are %s\n", n, milliseconds, n / milliseconds / 1e6,
                valid ? "VALID" : "INVALID");
    return valid;
}

int main(int argc, char** argv) {
    char* rest = nullptr;
    const long long n = argc > 1 ? std::strtoll(argv[1], &rest, 10) : 200'000;
    if (argc > 2 || (rest != nullptr && *rest != '\0') || n < 1 || n > longest) {
        std::fprintf(stderr, "usage: %s [length], where length is a whole number from 1 to %d\n", argv[0], longest);
        return 2;
    }
    try {
        return sortRandomKeys(static_cast<int>(n)) ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
