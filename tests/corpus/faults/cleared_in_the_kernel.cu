#define BUG 1  // global-race: thread 0 zeroes the total while other blocks add to it
__global__ void count(int* total) {
    if (BUG && blockIdx.x == 0 && threadIdx.x == 0) *total = 0;  // HERE
    __syncthreads();
    atomicAdd(total, 1);  // HERE
}
int main() {
    int* total;
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    count<<<8, 64>>>(total);
    cudaDeviceSynchronize();
    cudaFree(total);
}
