// Every thread stores the same thing: a size, a table, a block's result, a byte that marks a multiple.
#include "testbed.cuh"
__global__ void everyThread(const int* in, int* out, int n) {
    __shared__ int count, table[4], sums[64];
    count = n;
    for (int i = 0; i < 4; ++i) table[i] = in[i];
    sums[threadIdx.x] = in[globalIndex()];
    __syncthreads();
    int total = count + table[n % 4];
    for (int i = 0; i < 64; ++i) total += sums[i];
    out[blockIdx.x] = total;
}
__global__ void sieve(char* composite, int n) {
    for (int step = globalIndex() + 2, i = 2 * step; i < n; i += step) composite[i] = 1;
}
__global__ void warpResult(const int* in, long long* out) {
    int value = in[globalIndex()];
    for (int k = 16; k > 0; k /= 2) value += __shfl_xor_sync(~0u, value, k);
    out[globalIndex() / 32] = value;
}
int main() {
    Array<int> in(randomNumbers(256, 100)), out(4);
    Array<char> composite(zeros(2000));
    Array<long long> perWarp(8);
    everyThread<<<4, 64>>>(in, out, 7);
    sieve<<<2, 32>>>(composite, 2000);
    warpResult<<<4, 64>>>(in, perWarp);
    out.show("blocks"), composite.show("sieve"), perWarp.show("warps");
}
