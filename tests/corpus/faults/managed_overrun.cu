#define BUG 1  // out-of-bounds: a grid-stride loop goes one past the end of managed memory
__global__ void fill(double* out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n + BUG; i += gridDim.x * blockDim.x) out[i] = i;  // HERE
}
int main() {
    double* m;
    cudaMallocManaged(&m, 777 * sizeof(double));
    fill<<<3, 64>>>(m, 777);
    cudaDeviceSynchronize();
    cudaFree(m);
}
