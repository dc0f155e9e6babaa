#define BUG 1  // global-race: a stencil writes the array that its neighbours read
__global__ void smooth(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < n - 1) out[i] = (in[i - 1] + in[i + 1]) / 2 + i;  // HERE
}
int main() {
    float *a, *b;
    cudaMalloc(&a, 512 * sizeof(float));
    cudaMemset(a, 0, 512 * sizeof(float));
    cudaMalloc(&b, 512 * sizeof(float));
    smooth<<<4, 128>>>(a, BUG ? a : b, 512);
    cudaDeviceSynchronize();
    cudaFree(a);
    cudaFree(b);
}
