// A single-pass scan: each block waits on a volatile flag for the sum of those before it.
#include "testbed.cuh"
__global__ void scan(int* data, volatile int* carries, volatile int* ready, int* nextBlock) {
    __shared__ int s[128], block, carry;
    int t = threadIdx.x;
    if (t == 0) block = atomicAdd(nextBlock, 1);
    __syncthreads();
    s[t] = data[block * 128 + t];
    for (int k = 1; k < 128; k *= 2) {
        __syncthreads();
        int before = t >= k ? s[t - k] : 0;
        __syncthreads();
        s[t] += before;
    }
    if (t == 127) {
        while (block > 0 && ready[block - 1] == 0) {
        }
        __threadfence();
        carry = block > 0 ? carries[block - 1] : 0;
        carries[block] = carry + s[t];
        __threadfence();
        ready[block] = 1;
    }
    __syncthreads();
    data[block * 128 + t] = s[t] + carry;
}
int main() {
    Array<int> data(randomNumbers(30 * 128, 100)), carries(30), ready(zeros(30)), nextBlock(zeros(1));
    scan<<<30, 128>>>(data, carries, ready, nextBlock);
    data.show("scan");
}
