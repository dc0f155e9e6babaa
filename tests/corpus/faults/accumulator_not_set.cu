#define BUG 1  // uninitialized-read: a sum is kept in a variable that starts with no value
__global__ void rowSums(const float* in, float* out, int n) {
    float total;  // HERE
    if (!BUG) total = 0;
    for (int i = 0; i < n; ++i) total += in[threadIdx.x * n + i];  // HERE
    out[threadIdx.x] = total;                                      // HERE
}
int main() {
    float *in, *out;
    cudaMalloc(&in, 32 * 5 * sizeof(float));
    cudaMemset(in, 0, 32 * 5 * sizeof(float));
    cudaMalloc(&out, 32 * sizeof(float));
    rowSums<<<1, 32>>>(in, out, 5);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
