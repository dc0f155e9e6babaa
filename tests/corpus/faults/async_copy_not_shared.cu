#define BUG 1  // shared-race: each thread waits for its own cp.async, and reads another's
#include <cuda_pipeline.h>
__global__ void reverse(const int* in, int* out) {
    __shared__ int tile[64];
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));  // HERE
    __pipeline_commit();
    __pipeline_wait_prior(0);
    if (!BUG) __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];  // HERE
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
