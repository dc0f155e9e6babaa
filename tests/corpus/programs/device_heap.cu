// malloc, memset, memcpy and free in kernels: a buffer a thread, one a block, and a request that is too large.
#include "testbed.cuh"
__global__ void perThread(int* out) {
    int n = 1 + threadIdx.x % 7, total = 0;
    for (int round = 0; round < 3; ++round) {
        int* mine = static_cast<int*>(malloc(2 * n * sizeof(int)));
        memset(mine, 0, n * sizeof(int));
        mine[n - 1] = globalIndex() + round;
        memcpy(mine + n, mine, n * sizeof(int));
        for (int i = 0; i < 2 * n; ++i) total += mine[i];
        free(mine);
    }
    out[globalIndex()] = total;
}
__global__ void perBlock(int* out) {
    __shared__ int* buffer;
    if (threadIdx.x == 0) buffer = new int[blockDim.x];
    __syncthreads();
    buffer[threadIdx.x] = globalIndex();
    __syncthreads();
    out[globalIndex()] = buffer[blockDim.x - 1 - threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) delete[] buffer;
}
__global__ void tooLarge(size_t bytes) {
    void* memory = malloc(bytes);
    printf("%p\n", memory);
    free(memory);
}
int main() {
    Array<int> out(200);
    perThread<<<4, 50>>>(out);
    out.show("per thread");
    perBlock<<<4, 50>>>(out);
    out.show("per block");
    tooLarge<<<1, 1>>>(size_t(1) << 30);
    cudaDeviceSynchronize();
}
