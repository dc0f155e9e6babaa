#define BUG 1  // invalid-launch: the blocks of a cooperative launch cannot all be resident
__global__ void count(int* total) { atomicAdd(total, 1); }
int main() {
    int* total;
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    void* arguments[] = {&total};
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(count), BUG ? 50000 : 8, 256, arguments);  // HERE
    cudaDeviceSynchronize();
    cudaFree(total);
}
