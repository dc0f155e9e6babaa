// Barriers that are right: in uniform branches, in a called function, with votes, and named ones for part of a block.
#include "testbed.cuh"
__device__ __noinline__ int rotated(int* s, int value) {
    s[threadIdx.x] = value;
    __syncthreads();
    value = s[(threadIdx.x + 33) % blockDim.x];
    __syncthreads();
    return value;
}
__global__ void uniform(int* data) {
    __shared__ int s[96];
    int value = data[globalIndex()];
    if (blockIdx.x % 2)
        value = rotated(s, value);
    else
        value = rotated(s, rotated(s, value) + 1);
    while (__syncthreads_or(value > 10)) value /= 2;
    data[globalIndex()] = value + 100 * __syncthreads_count(value % 2) + __syncthreads_and(value < 11);
}
__global__ void producerAndConsumer(int* out) {
    __shared__ int s[32];
    int lane = threadIdx.x % 32;
    if (threadIdx.x < 32) {
        s[lane] = lane * lane;
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else if (threadIdx.x < 64) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out[lane] = s[31 - lane];
    }
    __syncthreads();
}
// Threads leave one by one, and the rest go on meeting.
__global__ void dwindling(int* out) {
    __shared__ int s[128];
    int t = threadIdx.x;
    s[t] = t;
    for (int k = 64; k > 0; k /= 2) {
        __syncthreads();
        if (t >= k) return;
        s[t] += s[t + k];
    }
    *out = s[0];
}
int main() {
    Array<int> data(randomNumbers(4 * 96, 5000)), out(32), total(1);
    uniform<<<4, 96>>>(data);
    producerAndConsumer<<<1, 96>>>(out);
    dwindling<<<1, 128>>>(total);
    data.show("uniform");
    out.show("named");
    total.show("dwindling");
}
