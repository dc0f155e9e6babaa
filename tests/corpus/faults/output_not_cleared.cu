#define BUG 1  // uninitialized-read: the kernel adds to an output that nobody zeroed
// says: out[0]
__global__ void accumulate(const float* in, float* out) {
    out[threadIdx.x] += in[threadIdx.x];  // HERE
}
int main() {
    float *in, *out;
    cudaMalloc(&in, 64 * sizeof(float));
    cudaMemset(in, 0, 64 * sizeof(float));
    cudaMalloc(&out, 64 * sizeof(float));
    if (!BUG) cudaMemset(out, 0, 64 * sizeof(float));
    accumulate<<<1, 64>>>(in, out);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
