#define BUG 1  // out-of-bounds: a loop writes one past a per-thread array (the optimiser erases it)
__global__ void powers(int* out) {
    int values[4];
    for (int i = 0; i < 4 + BUG; ++i) values[i] = threadIdx.x << i;  // HERE
    out[threadIdx.x] = values[0] + values[3];
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    powers<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
