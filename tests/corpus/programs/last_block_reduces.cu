// The block that draws the last ticket adds up the others' sums with all of its threads.
#include "testbed.cuh"
__device__ unsigned finished;
__device__ int blockSum(int value) {
    __shared__ int s[64];
    s[threadIdx.x] = value;
    for (int k = 32; k > 0; k /= 2) {
        __syncthreads();
        if (threadIdx.x < k) s[threadIdx.x] += s[threadIdx.x + k];
    }
    return threadIdx.x == 0 ? s[0] : 0;
}
__global__ void sum(const int* in, volatile int* parts, int* total) {
    __shared__ bool last;
    int mine = blockSum(in[globalIndex()]);
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = mine;
        __threadfence();
        last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (!last) return;
    int all = blockSum(threadIdx.x < gridDim.x ? parts[threadIdx.x] : 0);
    if (threadIdx.x == 0) *total = all, finished = 0;
}
int main() {
    Array<int> in(randomNumbers(50 * 64, 1000)), parts(50), total(1);
    for (int blocks : {50, 7}) {
        sum<<<blocks, 64>>>(in, parts, total);
        total.show("total");
    }
}
