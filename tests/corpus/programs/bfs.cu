// Breadth-first search by a frontier queue with atomics, and by flags to which many threads store one value.
#include "testbed.cuh"
constexpr int n = 1000, degree = 3;
__global__ void expand(const int* edges, int* levels, const int* frontier, int size, int* next, int* count, int level) {
    if (globalIndex() >= size) return;
    for (int e = 0; e < degree; ++e) {
        int to = edges[frontier[globalIndex()] * degree + e];
        if (atomicCAS(&levels[to], 0, level) == 0) next[atomicAdd(count, 1)] = to;
    }
}
__global__ void mark(const int* edges, const int* levels, bool* reached, int level) {
    if (int v = globalIndex(); v < n && levels[v] == level)
        for (int e = 0; e < degree; ++e) reached[edges[v * degree + e]] = true;
}
__global__ void settle(int* levels, const bool* reached, int* changed, int level) {
    if (int v = globalIndex(); v < n && reached[v] && levels[v] == 0) levels[v] = *changed = level;
}
int main() {
    std::vector<unsigned> start = zeros(n);
    start[0] = 1;
    Array<int> edges(randomNumbers(n * degree, n)), byQueue(start), byFlags(start), queues(zeros(2 * n)), count(1);
    for (int level = 2, size = 1; size > 0; ++level, size = count.read()[0]) {
        cudaMemset(count, 0, sizeof(int));
        expand<<<(size + 63) / 64, 64>>>(edges, byQueue, queues + level % 2 * n, size, queues + (level + 1) % 2 * n,
                                         count, level);
    }
    byQueue.show("by queue");
    Array<bool> reached(n);
    cudaMemset(reached, 0, n);
    for (int level = 1; level == 1 || count.read()[0] == level; ++level) {
        mark<<<8, 128>>>(edges, byFlags, reached, level);
        settle<<<8, 128>>>(byFlags, reached, count, level + 1);
    }
    byFlags.show("by flags");
}
