// A barrier for a few resident blocks, made of a counter, a volatile wait and fences.
#include "testbed.cuh"
__device__ void gridBarrier(int* arrived, int goal) {
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (*static_cast<volatile int*>(arrived) < goal) continue;
        __threadfence();
    }
    __syncthreads();
}
__global__ void rotate(volatile int* data, int* arrived) {
    for (int round = 0; round < 4; ++round) {
        int other = data[(globalIndex() + 99) % 384];
        gridBarrier(arrived, (2 * round + 1) * gridDim.x);
        data[globalIndex()] = data[globalIndex()] + other;
        gridBarrier(arrived, (2 * round + 2) * gridDim.x);
    }
}
int main() {
    Array<int> data(randomNumbers(384, 100)), arrived(zeros(1));
    rotate<<<6, 64>>>(data, arrived);
    data.show("rotated");
}
