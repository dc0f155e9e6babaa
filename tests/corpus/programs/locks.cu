// Spin locks made of an atomic and fences: between blocks, between the lanes of a warp, and in shared memory.
#include "testbed.cuh"
__device__ int mutex;
__device__ void addLocked(int* total, int amount) {
    while (atomicCAS(&mutex, 0, 1) != 0) {
    }
    __threadfence();
    *total += amount;
    __threadfence();
    atomicExch(&mutex, 0);
}
__global__ void oneLaneABlock(int* total) {
    if (threadIdx.x == 0) addLocked(total, blockIdx.x);
}
__global__ void everyLane(int* total) { addLocked(total, globalIndex()); }
__global__ void inShared(int* out) {
    __shared__ int lock, total;
    if (threadIdx.x == 0) lock = total = 0;
    __syncthreads();
    for (bool done = false; !done;) {
        if (atomicCAS(&lock, 0, 1) != 0) continue;
        __threadfence_block();
        total += threadIdx.x;
        __threadfence_block();
        atomicExch(&lock, 0);
        done = true;
    }
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total;
}
// One thread takes the lock for its whole block, and the barriers pass the ordering on to the others.
__global__ void forABlock(int* totals) {
    if (threadIdx.x == 0) {
        while (atomicCAS(&mutex, 0, 1) != 0) __nanosleep(20);
        __threadfence();
    }
    __syncthreads();
    totals[threadIdx.x] += globalIndex();
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicExch(&mutex, 0);
    }
}
int main() {
    Array<int> total(zeros(1)), perBlock(3), totals(zeros(64));
    oneLaneABlock<<<20, 64>>>(total);
    total.show("one lane a block");
    everyLane<<<3, 40>>>(total);
    total.show("every lane");
    inShared<<<3, 70>>>(perBlock);
    perBlock.show("in shared memory");
    forABlock<<<6, 64>>>(totals);
    totals.show("for a block");
}
