#define BUG 1  // uninitialized-read: an atomic counts up from whatever cudaMalloc left
__global__ void count(int* total) {
    atomicAdd(total, 1);  // HERE
}
int main() {
    int* total;
    cudaMalloc(&total, sizeof(int));
    if (!BUG) cudaMemset(total, 0, sizeof(int));
    count<<<2, 64>>>(total);
    cudaDeviceSynchronize();
    cudaFree(total);
}
