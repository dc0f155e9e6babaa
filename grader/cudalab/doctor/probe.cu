// The least that shows a back end to work: a launch, an atomic and a copy.
#include <cstdio>
#include <cudalab/check.cuh>

__device__ unsigned total;

__global__ void addLanes() { atomicAdd(&total, threadIdx.x); }

int main() {
    addLanes<<<1, 32>>>();
    CUDA_CHECK_LAUNCH();
    unsigned sum = 0;
    CUDA_CHECK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
    std::printf("The sum is %u\n", sum);
}
