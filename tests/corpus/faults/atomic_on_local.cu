#define BUG 1  // wrong-address-space: an atomic is applied to a thread's own variable
__device__ __noinline__ void increment(int* counter) {
    atomicAdd(counter, 1);  // HERE
}
__global__ void count(int* total, bool privately) {
    int mine = 0;
    increment(privately ? &mine : total);  // HERE
    atomicAdd(total, mine);
}
int main() {
    int* total;
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    count<<<1, 32>>>(total, BUG);
    cudaDeviceSynchronize();
    cudaFree(total);
}
