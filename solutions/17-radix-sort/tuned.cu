// radix_sort.cu after the plan of Onesweep (Adinets and Merrill, 2022): digits are bytes, one reading of the keys
// counts all four, and a pass is a single launch. Everything from `byteValues` to the end of launchSort is new.
//
// usage: tuned [length]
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
    __shared__ unsigned ownCounts[digits];
    const unsigned i = blockIdx.x * tileSize + threadIdx.x;
    if (threadIdx.x < digits) ownCounts[threadIdx.x] = 0;
    __syncthreads();  // no key is counted until the counts are clear
    if (i < n) atomicAdd(&ownCounts[digitOf(keys[i], shift)], 1);
    __syncthreads();  // no count is stored until every key is in
    if (threadIdx.x < digits) counts[threadIdx.x * gridDim.x + blockIdx.x] = ownCounts[threadIdx.x];
}

// Copies the keys of tile b whose digit is d, in order, to moved[starts[d * tiles + b]] and the places after it.
__global__ void scatterKeys(const unsigned* keys, const unsigned* starts, unsigned* moved, int n, int shift) {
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
}

constexpr int byteValues = 256;
constexpr int passes = 4;
constexpr int allCounts = passes * byteValues;  // countBytes has a thread for each
constexpr int rows = 16;  // of 32 keys, for each warp. Long tiles mean long runs of stores, and few look-backs
constexpr int sweepTileSize = tileSize * rows;

// A notice tells later tiles how many keys have some byte: in this tile, or in all so far. It is 0 until then.
// State and count share one word, so a reader gets both or neither, with no fence. The count has 30 bits.
constexpr unsigned ownCount = 1U << 30;
constexpr unsigned countSoFar = 2U << 30;

// What a pass keeps in scratch, besides its notices. It starts as zeros.
struct Pass {
    unsigned starts[byteValues];
    unsigned tilesTaken;
};

__device__ unsigned byteOf(unsigned key, int pass) { return __byte_perm(key, 0, 0x4440 + pass); }

// Moving keys does not change how many have each byte, so the counts of every pass can be taken before the first.
__global__ void __launch_bounds__(allCounts) countBytes(const unsigned* __restrict__ keys, int n, Pass* plan) {
    constexpr int copies = 8;  // against bank conflicts
    __shared__ unsigned counts[passes][byteValues][copies];
    const unsigned copy = threadIdx.x % copies;
    unsigned* const mine = counts[threadIdx.x / byteValues][threadIdx.x % byteValues];
    for (int other = 0; other < copies; ++other) mine[other ^ copy] = 0;
    __syncthreads();

    const auto count = [&](unsigned key) {
        for (int pass = 0; pass < passes; ++pass) atomicAdd(&counts[pass][byteOf(key, pass)][copy], 1);
    };
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 4; i += gridDim.x * blockDim.x) {
        const uint4 quad = reinterpret_cast<const uint4*>(keys)[i];
        for (const unsigned key : {quad.x, quad.y, quad.z, quad.w}) count(key);
    }
    if (blockIdx.x == 0 && threadIdx.x < n % 4) count(keys[n - 1 - threadIdx.x]);
    __syncthreads();

    unsigned total = 0;
    for (int other = 0; other < copies; ++other) total += mine[other ^ copy];
    atomicAdd(&plan[threadIdx.x / byteValues].starts[threadIdx.x % byteValues], total);
}

__global__ void scanBytes(Pass* plan) {
    unsigned* const starts = plan[blockIdx.x].starts;
    const unsigned before = scanBlock(threadIdx.x < byteValues ? starts[threadIdx.x] : 0).before;
    if (threadIdx.x < byteValues) starts[threadIdx.x] = before;
}

// The lanes that have this lane's byte. Eight ballots beat __match_any_sync, which slows down with each distinct value.
__device__ unsigned peersOf(unsigned byte) {
    unsigned peers = allLanes;
#pragma unroll
    for (unsigned bit = 1; bit < byteValues; bit *= 2) {
        // This is `set = __ballot_sync(allLanes, byte & bit); alike = byte & bit ? set : ~set`, for which the compiler
        // takes more instructions, in the sort's busiest loop.
        unsigned alike = 0;
        asm volatile(
            "{ .reg .pred isSet;"
            "  and.b32 %0, %1, %2;"
            "  setp.ne.u32 isSet, %0, 0;"
            "  vote.sync.ballot.b32 %0, isSet, 0xFFFFFFFF;"
            "  @!isSet not.b32 %0, %0; }"
            : "=r"(alike)
            : "r"(byte), "r"(bit));
        peers &= alike;
    }
    return peers;
}

// Decoupled look-back: how many keys of earlier tiles have this thread's byte?
__device__ unsigned lookBack(const volatile unsigned* notices, int tile) {
    unsigned before = 0;
    unsigned notice = 0;
    for (int other = tile - 1; other >= 0 && notice < countSoFar; --other) {
        do notice = notices[other * byteValues + threadIdx.x];
        while (notice == 0);
        before += notice % ownCount;
    }
    return before;
}

// One pass. Each warp has a stretch of the tile, and thread b also keeps the books for byte b.
__global__ void __launch_bounds__(tileSize, 2) sweep(const unsigned* __restrict__ keys, unsigned* __restrict__ moved,
                                                     int n, int pass, Pass* plan, volatile unsigned* notices) {
    extern __shared__ unsigned sortedTile[];
    __shared__ unsigned places[warps][byteValues];
    __shared__ unsigned offsets[byteValues];  // from a place in the sorted tile to one in `moved`
    __shared__ unsigned takenTile;
    const unsigned lane = threadIdx.x % lanes;
    const unsigned warp = threadIdx.x / lanes;
    const bool keepsBooks = threadIdx.x < byteValues;

    // Tiles are numbered as their blocks start, so a block waits only for blocks that are already running.
    if (threadIdx.x == 0) takenTile = atomicAdd(&plan->tilesTaken, 1);
    for (unsigned byte = lane; byte < byteValues; byte += lanes) places[warp][byte] = 0;
    __syncthreads();
    const unsigned tile = takenTile;
    const unsigned first = tile * sweepTileSize + warp * rows * lanes + lane;

    // The counts come before the ranks, so that later tiles hear of them early.
    unsigned own[rows];
#pragma unroll
    for (int row = 0; row < rows; ++row) own[row] = first + row * lanes < n ? keys[first + row * lanes] : 0xFFFFFFFF;
#pragma unroll
    for (const unsigned key : own) atomicAdd(&places[warp][byteOf(key, pass)], 1);
    __syncthreads();

    unsigned count = 0;
    if (keepsBooks) {
        for (int other = 0; other < warps; ++other) count += places[other][threadIdx.x];
        notices[tile * byteValues + threadIdx.x] = ownCount | count;
    }
    const unsigned startInTile = scanBlock(count).before;
    if (keepsBooks) {
        unsigned place = startInTile;
        for (int other = 0; other < warps; ++other) {
            const unsigned ofWarp = places[other][threadIdx.x];
            places[other][threadIdx.x] = place;
            place += ofWarp;
        }
    }
    __syncthreads();

#pragma unroll
    for (const unsigned key : own) {
        const unsigned peers = peersOf(byteOf(key, pass));
        const unsigned rank = __popc(peers & ((1U << lane) - 1));
        const unsigned leader = lanes - 1 - __clz(peers);
        unsigned place = 0;
        if (lane == leader) place = atomicAdd(&places[warp][byteOf(key, pass)], rank + 1);
        sortedTile[__shfl_sync(allLanes, place, leader) + rank] = key;
        __syncwarp();  // rows take their places in order, which keeps the pass stable
    }
    if (keepsBooks) {
        const unsigned before = lookBack(notices, tile);
        notices[tile * byteValues + threadIdx.x] = countSoFar | (before + count);
        offsets[threadIdx.x] = plan->starts[threadIdx.x] + before - startInTile;
    }
    __syncthreads();

#pragma unroll
    for (int row = 0; row < rows; ++row) {
        const unsigned i = row * tileSize + threadIdx.x;
        if (tile * sweepTileSize + i < n) moved[offsets[byteOf(sortedTile[i], pass)] + i] = sortedTile[i];
    }
}

// Has the device set `sorted` to the keys in rising order. `spare` has n elements and `scratch` has n / 4 + 4096, for
// any use. All the pointers are device pointers.
void launchSort(const unsigned* keys, unsigned* sorted, int n, unsigned* spare, unsigned* scratch) {
    const int tiles = (n - 1) / sweepTileSize + 1;
    const int noticesPerPass = tiles * byteValues;
    const int tileBytes = sweepTileSize * sizeof(unsigned);
    unsigned* const notices = scratch;
    Pass* const plan = reinterpret_cast<Pass*>(notices + passes * noticesPerPass);
    CUDA_CHECK(cudaFuncSetAttribute(sweep, cudaFuncAttributeMaxDynamicSharedMemorySize, tileBytes));
    CUDA_CHECK(cudaMemsetAsync(scratch, 0, passes * (noticesPerPass * sizeof(unsigned) + sizeof(Pass))));
    countBytes<<<std::min(tiles, 256), allCounts>>>(keys, n, plan);
    scanBytes<<<passes, tileSize>>>(plan);

    const unsigned* from = keys;
    for (int pass = 0; pass < passes; ++pass) {
        unsigned* const to = from == spare ? sorted : spare;
        sweep<<<tiles, tileSize, tileBytes>>>(from, to, n, pass, plan + pass, notices + pass * noticesPerPass);
        from = to;
    }
    CUDA_CHECK_LAUNCH();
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
