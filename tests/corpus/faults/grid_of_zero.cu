#define BUG 1  // invalid-launch: n / 256 is 0 for a small n
__global__ void fill(int* out, int n) {
    if (threadIdx.x < n) out[threadIdx.x] = 1;
}
int main() {
    int* out;
    cudaMalloc(&out, 100 * sizeof(int));
    fill<<<BUG ? 100 / 256 : 1, 256>>>(out, 100);  // HERE
    cudaDeviceSynchronize();
    cudaFree(out);
}
