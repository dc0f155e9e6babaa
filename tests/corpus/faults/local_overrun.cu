#define BUG 1  // out-of-bounds: a per-thread array is indexed by data that goes past its end
__global__ void tally(int* out, int n) {
    int counts[8] = {};
    for (int i = 0; i < n; ++i) ++counts[(threadIdx.x + i) % (BUG ? 10 : 8)];  // HERE
    out[threadIdx.x] = counts[threadIdx.x % 8];
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    tally<<<1, 32>>>(out, 20);
    cudaDeviceSynchronize();
    cudaFree(out);
}
