#define BUG 1  // uninitialized-read: a per-thread array of counts is never zeroed
__global__ void tally(int* out, int n) {
    int counts[8];
    for (int i = 0; !BUG && i < 8; ++i) counts[i] = 0;
    for (int i = 0; i < n; ++i) ++counts[(threadIdx.x + i) % 8];  // HERE
    out[threadIdx.x] = counts[threadIdx.x % 8];                   // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    tally<<<1, 32>>>(out, 20);
    cudaDeviceSynchronize();
    cudaFree(out);
}
