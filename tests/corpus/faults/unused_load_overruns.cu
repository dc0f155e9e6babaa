#define BUG 1  // out-of-bounds: the load comes before the guard (the optimiser moves it behind)
__global__ void twice(const int* in, int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int value = BUG || i < n ? in[i] : 0;  // HERE
    if (i < n) out[i] = 2 * value;
}
int main() {
    int *in, *out;
    cudaMalloc(&in, 100 * sizeof(int));
    cudaMemset(in, 0, 100 * sizeof(int));
    cudaMalloc(&out, 100 * sizeof(int));
    twice<<<2, 64>>>(in, out, 100);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
