#define BUG 1  // global-race: a matrix is transposed onto itself
__global__ void transpose(const float* in, float* out, int n) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    out[x * n + y] = in[y * n + x];  // HERE
}
int main() {
    float *a, *b;
    cudaMalloc(&a, 64 * 64 * sizeof(float));
    cudaMemset(a, 0, 64 * 64 * sizeof(float));
    cudaMalloc(&b, 64 * 64 * sizeof(float));
    transpose<<<dim3(4, 4), dim3(16, 16)>>>(a, BUG ? a : b, 64);
    cudaDeviceSynchronize();
    cudaFree(a);
    cudaFree(b);
}
