// cudaDeviceReset waits for the launch, frees what is left and restores variables: neither a leak nor a missing sync.
#include <cstdio>
__device__ int launches = 10;
__global__ void hello(int* out) { printf("launch %d\n", *out = ++launches); }
int main() {
    for (int round = 0; round < 2; ++round) {
        int* d;
        cudaMalloc(&d, sizeof(int));
        hello<<<1, 1>>>(d);
        hello<<<1, 1>>>(d);
        cudaDeviceReset();
    }
}
