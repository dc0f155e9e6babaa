#define BUG 1  // missing-sync: sleeping, however long, is not waiting
#include <unistd.h>
#include <cstdio>
__global__ void set(int* out) { *out = 7; }
int main() {
    int* mapped;
    cudaHostAlloc(&mapped, sizeof(int), cudaHostAllocMapped);
    set<<<1, 1>>>(mapped);
    if (BUG)
        usleep(200000);
    else
        cudaDeviceSynchronize();
    std::printf("%d\n", *mapped);  // HERE
    cudaDeviceSynchronize();
    cudaFreeHost(mapped);
}
