// Launch shapes at their limits, the other ways to launch, large dynamic shared memory, and what the runtime advises.
#include <cuda_profiler_api.h>
#include "testbed.cuh"
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void far(int* out, int words) {
    extern __shared__ int dynamic[];
    __shared__ int fixed[100];
    dynamic[words - 1 - threadIdx.x] = fixed[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) *out = dynamic[words - 100] + fixed[50];
}
int main() {
    Array<int> total(zeros(1));
    cudaProfilerStart();
    count<<<1, 1024>>>(total);
    count<<<dim3(2, 3, 4), dim3(4, 4, 64)>>>(total);
    count<<<dim3(1, 65535), 1>>>(total);
    void* arguments[] = {&total.data};
    cudaLaunchKernel(reinterpret_cast<void*>(count), 3, 7, arguments);
    cudaLaunchConfig_t config{dim3(5), dim3(11)};
    cudaLaunchKernelEx(&config, count, total.data);
    cudaProfilerStop();
    total.show("threads");
    cudaFuncSetAttribute(far, cudaFuncAttributeMaxDynamicSharedMemorySize, 96 << 10);
    cudaFuncSetCacheConfig(far, cudaFuncCachePreferShared);
    far<<<1, 100, 96 << 10>>>(total, 24 << 10);
    total.show("far");
    cudaFuncAttributes attributes;
    cudaDeviceProp device;
    int blocks, grid, block;
    size_t available, all;
    cudaFuncGetAttributes(&attributes, far);
    cudaGetDeviceProperties(&device, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 256, 0);
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, count);
    cudaMemGetInfo(&available, &all);
    std::printf("%zu %d %d %d\n", attributes.sharedSizeBytes, attributes.maxThreadsPerBlock, device.warpSize,
                available < all);
    std::printf("%d %d\n", blocks * 256 == device.maxThreadsPerMultiProcessor,
                grid >= device.multiProcessorCount && block % 32 == 0);
}
