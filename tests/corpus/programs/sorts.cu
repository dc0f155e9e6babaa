// Bitonic sort in shared and in global memory, and a radix sort of one warp's keys by ballots.
#include "testbed.cuh"
__device__ void exchange(unsigned* keys, int i, int size, int distance) {
    int partner = i ^ distance;
    if (partner < i || (keys[i] > keys[partner]) != ((i & size) == 0)) return;
    unsigned mine = keys[i];
    keys[i] = keys[partner];
    keys[partner] = mine;
}
__global__ void inShared(unsigned* keys) {
    __shared__ unsigned s[512];
    s[threadIdx.x] = keys[threadIdx.x];
    for (int size = 2; size <= 512; size *= 2)
        for (int distance = size / 2; distance > 0; distance /= 2) {
            __syncthreads();
            exchange(s, threadIdx.x, size, distance);
        }
    __syncthreads();
    keys[threadIdx.x] = s[threadIdx.x];
}
__global__ void inGlobal(unsigned* keys, int size, int distance) { exchange(keys, globalIndex(), size, distance); }
__global__ void byBallots(unsigned* keys) {
    unsigned t = threadIdx.x, below = (1u << t) - 1;
    for (int bit = 0; bit < 8; ++bit) {
        unsigned key = keys[t], ones = __ballot_sync(~0u, key >> bit & 1);
        __syncwarp();
        keys[key >> bit & 1 ? __popc(~ones) + __popc(ones & below) : __popc(~ones & below)] = key;
        __syncwarp();
    }
}
int main() {
    Array<unsigned> a(randomNumbers(512, 9999)), b(randomNumbers(2048, 9999)), c(randomNumbers(32, 256));
    inShared<<<1, 512>>>(a);
    for (int size = 2; size <= 2048; size *= 2)
        for (int distance = size / 2; distance > 0; distance /= 2) inGlobal<<<16, 128>>>(b, size, distance);
    byBallots<<<1, 32>>>(c);
    a.show("shared");
    b.show("global");
    c.show("ballots");
}
