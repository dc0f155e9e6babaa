#define BUG 1  // uninitialized-read: the ends of the shared tile are never loaded
__global__ void smooth(const float* in, float* out) {
    __shared__ float tile[66];
    int t = threadIdx.x;
    tile[t + 1] = in[t];
    if (!BUG && t < 2) tile[65 * t] = 0;
    __syncthreads();
    out[t] = tile[t] + tile[t + 1] + tile[t + 2];  // HERE
}
int main() {
    float *in, *out;
    cudaMalloc(&in, 64 * sizeof(float));
    cudaMemset(in, 0, 64 * sizeof(float));
    cudaMalloc(&out, 64 * sizeof(float));
    smooth<<<1, 64>>>(in, out);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
