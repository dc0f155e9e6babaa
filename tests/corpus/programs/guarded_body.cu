// The guard wraps the whole body, barriers and all. The threads outside it do nothing more, just as if they returned.
#include "testbed.cuh"
__device__ void reverseBlock(int* data, int count) {
    __shared__ int tile[64];
    if (threadIdx.x >= count) return;
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[count - 1 - threadIdx.x];
}
__global__ void inHelper(int* data, int n) { reverseBlock(data + blockIdx.x * 64, min(64, n - blockIdx.x * 64)); }
__global__ void wrapped(int* data, int n) {
    __shared__ int tile[64];
    int i = globalIndex();
    if (i < n) {
        tile[threadIdx.x] = data[i];
        __syncthreads();
        data[i] += tile[threadIdx.x / 2];
    }
}
// Threads with fewer elements leave the loop early, and end.
__global__ void unevenLoop(int* data, int n) {
    __shared__ int tile[64];
    for (int i = threadIdx.x; i < n; i += 64) {
        tile[threadIdx.x] = data[i];
        __syncthreads();
        data[i] += tile[threadIdx.x / 2];
        __syncthreads();
    }
}
int main() {
    Array<int> data(randomNumbers(150, 100));
    inHelper<<<3, 64>>>(data, 150);
    wrapped<<<3, 64>>>(data, 150);
    unevenLoop<<<1, 64>>>(data, 150);
    data.show("data");
}
