// A blocking copy and a copy from a symbol wait for the launches before them, so the host may then go ahead.
#include <algorithm>
#include <numeric>
#include "testbed.cuh"
__device__ int launches;
__global__ void increment(int* data) {
    ++data[threadIdx.x];
    if (threadIdx.x == 0) ++launches;
}
int main() {
    int *managed, *pinned, *spare, count;
    cudaMallocManaged(&managed, 64 * sizeof(int));
    cudaMallocHost(&pinned, 64 * sizeof(int));
    cudaMalloc(&spare, 64 * sizeof(int));
    std::iota(managed, managed + 64, 0);
    increment<<<1, 64>>>(managed);
    cudaMemcpy(pinned, managed, 64 * sizeof(int), cudaMemcpyDefault);
    std::reverse(managed, managed + 64);
    increment<<<1, 64>>>(pinned);
    cudaMemcpyFromSymbol(&count, launches, sizeof count);
    std::printf("%d %d %d\n", count, managed[0], pinned[0]);
    cudaMemcpy(spare, pinned, 64 * sizeof(int), cudaMemcpyHostToDevice);
    std::fill_n(pinned, 64, 0);
    increment<<<1, 64>>>(spare);
    cudaMemcpyAsync(pinned, spare, 64 * sizeof(int), cudaMemcpyDeviceToHost);
    cudaEvent_t done;
    cudaEventCreate(&done);
    cudaEventRecord(done);
    cudaEventSynchronize(done);
    std::printf("%d\n", std::accumulate(pinned, pinned + 64, 0));
    cudaEventDestroy(done);
    cudaFree(spare), cudaFree(managed), cudaFreeHost(pinned);
}
