// Structures built with atomics alone: a hash set, linked buckets, a queue of work, and slots claimed a warp at a time.
#include "testbed.cuh"
__global__ void insert(const int* keys, int* table, int* distinct) {
    int key = keys[globalIndex()] + 1;
    for (int slot = key * 7 % 512;; slot = (slot + 1) % 512) {
        int seen = table[slot];
        if (seen == 0) seen = atomicCAS(&table[slot], 0, key);
        if (seen == 0) atomicAdd(distinct, 1);
        if (seen == 0 || seen == key) return;
    }
}
__global__ void link(const int* keys, int* heads, int* next) {
    next[globalIndex()] = atomicExch(&heads[keys[globalIndex()] % 32], globalIndex() + 1);
}
__global__ void walk(const int* heads, const int* next, int* sums) {
    sums[threadIdx.x] = 0;
    for (int node = heads[threadIdx.x]; node != 0; node = next[node - 1]) sums[threadIdx.x] += node;
}
__global__ void persistent(int* data, int* taken, int tiles) {
    __shared__ int tile;
    for (;;) {
        if (threadIdx.x == 0) tile = atomicAdd(taken, 1);
        __syncthreads();
        if (tile >= tiles) break;
        data[tile * 64 + threadIdx.x] += tile;
        __syncthreads();
    }
}
__global__ void keepOdd(const int* keys, int* kept, int* count) {
    if (keys[globalIndex()] % 2 == 0) return;
    unsigned active = __activemask(), lane = threadIdx.x % 32, leader = __ffs(active) - 1;
    int first;
    if (lane == leader) first = atomicAdd(count, __popc(active));
    kept[__shfl_sync(active, first, leader) + __popc(active & ((1u << lane) - 1))] = 1;
}
int main() {
    Array<int> keys(randomNumbers(512, 300)), table(zeros(512)), counts(zeros(3)), heads(zeros(32)), next(512),
        sums(32), kept(zeros(512));
    insert<<<4, 128>>>(keys, table, counts);
    link<<<4, 128>>>(keys, heads, next);
    walk<<<1, 32>>>(heads, next, sums);
    keepOdd<<<4, 128>>>(keys, kept, counts + 2);
    persistent<<<3, 64>>>(keys, counts + 1, 8);
    counts.show("counts"), sums.show("buckets"), kept.show("kept"), keys.show("keys");
}
