#define BUG 1  // leak: each thread's buffer from the device's malloc is never freed
__global__ void work(void** kept) {
    kept[threadIdx.x] = malloc(64);  // HERE
    if (!BUG) free(kept[threadIdx.x]);
}
int main() {
    void** kept;
    cudaMalloc(&kept, 8 * sizeof(void*));
    work<<<1, 8>>>(kept);
    cudaDeviceSynchronize();
    cudaFree(kept);
}
