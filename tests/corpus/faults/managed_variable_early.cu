#define BUG 1  // missing-sync: the host reads a __managed__ variable right after the launch
#include <cstdio>
__managed__ int total;
__global__ void count() { atomicAdd(&total, 1); }
int main() {
    count<<<2, 32>>>();
    if (!BUG) cudaDeviceSynchronize();
    std::printf("%d\n", total);  // HERE
    cudaDeviceSynchronize();
}
