#define BUG 1  // uninitialized-read: a tile is used after the barrier, but nobody waited for its cp.async
#include <cuda_pipeline.h>
__global__ void reverse(const int* in, int* out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = -1;
    __syncthreads();
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));  // HERE
    __pipeline_commit();
    if (!BUG) __pipeline_wait_prior(0);
    __syncthreads();
    out[threadIdx.x] = 2 * tile[63 - threadIdx.x];  // HERE
}
int main() {
    int *in, *out;
    cudaMalloc(&in, 64 * sizeof(int));
    cudaMemset(in, 0, 64 * sizeof(int));
    cudaMalloc(&out, 64 * sizeof(int));
    reverse<<<1, 64>>>(in, out);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
