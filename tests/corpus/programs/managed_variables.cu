// __managed__ variables, with and without initial values, shared by the host and the device.
#include <cstdio>
__managed__ int counter = 5;
__device__ __managed__ float samples[100];
__managed__ struct {
    int low = 1000, high = -1;
} range;
__global__ void visit() {
    atomicAdd(&counter, 1);
    samples[threadIdx.x] += threadIdx.x;
    atomicMin(&range.low, samples[threadIdx.x]);
    atomicMax(&range.high, samples[threadIdx.x]);
}
int main() {
    std::printf("%d %g\n", counter, samples[99]);
    for (int round = 0; round < 3; ++round) {
        counter *= 2;
        samples[99] += 0.5f;
        visit<<<1, 100>>>();
        cudaDeviceSynchronize();
        std::printf("%d %g %d %d\n", counter, samples[99], range.low, range.high);
    }
}
