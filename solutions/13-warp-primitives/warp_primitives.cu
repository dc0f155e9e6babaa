// Four jobs in which the lanes of a warp cooperate, with no shared memory and no barrier.
//
// usage: warp_primitives [length]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <vector>

constexpr int lanes = 32;                  // threads in a warp
constexpr unsigned allLanes = 0xFFFFFFFF;  // the mask that names them all

// Every kernel here is launched as a 1-D grid of blocks of whole warps. There may be more threads than work.

// Sets bit i % 32 of words[i / 32] to whether x[i] > threshold. The last word's spare bits are 0. Thread i has x[i].
__global__ void packAbove(const float* x, unsigned* words, int n, float threshold) {
    // BEGIN pack: let the warp vote, and one lane store the result.
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned word = __ballot_sync(allLanes, i < n && x[i] > threshold);  // lanes past the end vote no
    if (i % lanes == 0 && i < n) words[i / lanes] = word;
    // END pack
}

// Sets y[i] to x[i] - x[i - 1], and y[0] to x[0]. Thread i has x[i].
__global__ void differences(const float* x, float* y, int n) {
    // BEGIN differences: get x[i - 1] from the lane below, where there is one.
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const float mine = i < n ? x[i] : 0;
    float previous = __shfl_up_sync(allLanes, mine, 1);
    if (i >= n) return;
    if (i % lanes == 0) previous = i > 0 ? x[i - 1] : 0;  // it belongs to another warp
    y[i] = mine - previous;
    // END differences
}

// Subtracts from each element the largest of its row. The rows lie one after another, and warp r has row r.
__global__ void subtractRowMax(const float* x, float* y, int rows, int columns) {
    // BEGIN rows: let each lane take every 32nd column, and share the maximum by a butterfly.
    const unsigned row = (blockIdx.x * blockDim.x + threadIdx.x) / lanes;
    const unsigned lane = threadIdx.x % lanes;
    if (row >= rows) return;  // whole warps leave, so the mask stays true
    const size_t first = size_t{row} * columns;

    float largest = -INFINITY;
    for (unsigned column = lane; column < columns; column += lanes) largest = fmaxf(largest, x[first + column]);
    for (int bit = lanes / 2; bit > 0; bit /= 2) largest = fmaxf(largest, __shfl_xor_sync(allLanes, largest, bit));
    for (unsigned column = lane; column < columns; column += lanes) y[first + column] = x[first + column] - largest;
    // END rows
}

// Customer i, who is thread i, joins queue queues[i]. This has the effect of
//     tickets[i] = atomicAdd(&lengths[queues[i]], 1);
// but a warp makes only one atomic addition for each queue that its lanes join.
__global__ void takeTickets(const int* queues, int* lengths, int* tickets, int n) {
    // BEGIN tickets: find the lanes with the same queue, and let one of them take tickets for all.
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned lane = threadIdx.x % lanes;
    const unsigned present = __ballot_sync(allLanes, i < n);
    if (i >= n) return;

    const int queue = queues[i];
    const unsigned peers = __match_any_sync(present, queue);
    const int leader = __ffs(peers) - 1;
    int first = 0;
    if (lane == leader) first = atomicAdd(&lengths[queue], __popc(peers));
    const unsigned lowerLanes = (1U << lane) - 1;
    tickets[i] = __shfl_sync(present, first, leader) + __popc(peers & lowerLanes);
    // END tickets
}

// The rest of the program is given.

constexpr int longest = 100'000'000;
constexpr int blockSize = 256;

int blocksFor(int threads) { return (threads - 1) / blockSize + 1; }

template <typename T>
bool report(const char* name, const std::vector<T>& got, const std::vector<T>& expected) {
    std::printf("%-16s is %s\n", name, got == expected ? "VALID" : "INVALID");
    return got == expected;
}

bool tryPack(const std::vector<float>& x) {
    const int n = x.size();
    std::vector<unsigned> expected((n - 1) / lanes + 1);
    for (int i = 0; i < n; ++i) expected[i / lanes] |= unsigned{x[i] > 0} << i % lanes;

    const cudalab::DeviceBuffer<float> input(x);
    cudalab::DeviceBuffer<unsigned> words(expected.size());
    packAbove<<<blocksFor(n), blockSize>>>(input.data(), words.data(), n, 0);
    CUDA_CHECK_LAUNCH();
    return report("packAbove", words.toVector(), expected);
}

bool tryDifferences(const std::vector<float>& x) {
    const int n = x.size();
    std::vector<float> expected = x;
    for (int i = 1; i < n; ++i) expected[i] -= x[i - 1];

    const cudalab::DeviceBuffer<float> input(x);
    cudalab::DeviceBuffer<float> y(n);
    differences<<<blocksFor(n), blockSize>>>(input.data(), y.data(), n);
    CUDA_CHECK_LAUNCH();
    return report("differences", y.toVector(), expected);
}

bool tryRows(const std::vector<float>& x) {
    const int columns = std::min<int>(x.size(), 100);
    const int rows = x.size() / columns;
    std::vector<float> expected(x.begin(), x.begin() + rows * columns);
    for (auto row = expected.begin(); row != expected.end(); row += columns) {
        const float largest = *std::max_element(row, row + columns);
        for (int column = 0; column < columns; ++column) row[column] -= largest;
    }

    const cudalab::DeviceBuffer<float> input(x);
    cudalab::DeviceBuffer<float> y(expected.size());
    subtractRowMax<<<blocksFor(rows * lanes), blockSize>>>(input.data(), y.data(), rows, columns);
    CUDA_CHECK_LAUNCH();
    return report("subtractRowMax", y.toVector(), expected);
}

bool tryTickets(int n) {
    // Customers join the queues in turn. So if each queue's tickets are 0, 1, 2 and so on, then
    // ticket * queueCount + queue takes each value below n once.
    const int queueCount = 3;
    std::vector<int> queues(n), expected(n);
    for (int i = 0; i < n; ++i) queues[i] = (expected[i] = i) % queueCount;

    const cudalab::DeviceBuffer<int> input(queues);
    cudalab::DeviceBuffer<int> lengths(std::vector<int>(queueCount, 0)), tickets(n);
    takeTickets<<<blocksFor(n), blockSize>>>(input.data(), lengths.data(), tickets.data(), n);
    CUDA_CHECK_LAUNCH();
    std::vector<int> places = tickets.toVector();
    for (int i = 0; i < n; ++i) places[i] = unsigned{queueCount} * places[i] + queues[i];
    std::sort(places.begin(), places.end());
    return report("takeTickets", places, expected);
}

bool tryAll(int n) {
    std::vector<float> x(n);
    for (float& value : x) value = static_cast<float>(drand48() * 2 - 1);
    bool valid = tryPack(x);
    valid &= tryDifferences(x);
    valid &= tryRows(x);
    valid &= tryTickets(n);
    return valid;
}

int main(int argc, char** argv) {
    char* rest = nullptr;
    const long long n = argc > 1 ? std::strtoll(argv[1], &rest, 10) : 100'003;
    if (argc > 2 || (rest != nullptr && *rest != '\0') || n < 1 || n > longest) {
        std::fprintf(stderr, "usage: %s [length], where length is a whole number from 1 to %d\n", argv[0], longest);
        return 2;
    }
    try {
        return tryAll(static_cast<int>(n)) ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
