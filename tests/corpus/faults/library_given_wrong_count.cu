#define BUG 1  // out-of-bounds: CUB's code does the overrun, and the finding is at the student's call
#include <cub/block/block_load.cuh>
__global__ void sum(const int* in, int* out, int n) {
    int items[4] = {};
    cub::LoadDirectBlocked(threadIdx.x, in, items, BUG ? 128 : n);  // HERE
    out[threadIdx.x] = items[0] + items[1] + items[2] + items[3];
}
int main() {
    int *in, *out;
    cudaMalloc(&in, 100 * sizeof(int));
    cudaMemset(in, 0, 100 * sizeof(int));
    cudaMalloc(&out, 32 * sizeof(int));
    sum<<<1, 32>>>(in, out, 100);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
