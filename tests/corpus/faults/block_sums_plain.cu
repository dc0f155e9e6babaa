#define BUG 1  // global-race: one thread of each block adds to the total without an atomic
// says: total
__global__ void sum(int* total) {
    if (threadIdx.x != 0) return;
    if (BUG)
        *total += blockIdx.x + 1;  // HERE
    else
        atomicAdd(total, blockIdx.x + 1);
}
int main() {
    int* total;
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    sum<<<16, 64>>>(total);
    cudaDeviceSynchronize();
    cudaFree(total);
}
