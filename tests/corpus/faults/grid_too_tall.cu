#define BUG 1  // invalid-launch: a grid is at most 65535 blocks tall
__global__ void count(int* total) { atomicAdd(total, 1); }
int main() {
    int* total;
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    count<<<dim3(1, BUG ? 70000 : 700), 1>>>(total);  // HERE
    cudaDeviceSynchronize();
    cudaFree(total);
}
