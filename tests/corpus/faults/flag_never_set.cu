#define BUG 1  // timeout: a thread waits for a flag that is only set after a barrier, which waits for that thread
__global__ void wait(volatile int* flag) {
    if (!BUG && threadIdx.x == 32) *flag = 1;
    while (threadIdx.x == 0 && *flag == 0) continue;  // HERE
    __syncthreads();                                  // HERE
    if (threadIdx.x == 32) *flag = 1;
}
int main() {
    int* flag;
    cudaMalloc(&flag, sizeof(int));
    cudaMemset(flag, 0, sizeof(int));
    wait<<<1, 64>>>(flag);
    cudaDeviceSynchronize();
    cudaFree(flag);
}
