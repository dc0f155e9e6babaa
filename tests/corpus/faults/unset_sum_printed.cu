#define BUG 1  // uninitialized-read: a sum in shared memory starts from leftovers, and is only printed
// says: printed
#include <cstdio>
__global__ void total(int n) {
    __shared__ int sums[32];
    if (!BUG) sums[threadIdx.x] = 0;
    __syncthreads();
    sums[threadIdx.x] += n;  // HERE
    __syncthreads();
    if (threadIdx.x == 0) printf("%d\n", sums[n]);
}
int main() {
    total<<<1, 32>>>(5);
    cudaDeviceSynchronize();
}
