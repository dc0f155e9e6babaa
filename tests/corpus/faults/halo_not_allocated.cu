#define BUG 1  // out-of-bounds: the shared tile has no room for its halo
// says: tile[64]
__global__ void smooth(const float* in, float* out) {
    __shared__ float tile[BUG ? 64 : 66];
    int t = threadIdx.x;
    tile[t + 1] = in[t + 1];               // HERE
    if (t < 2) tile[65 * t] = in[65 * t];  // HERE
    __syncthreads();
    out[t] = tile[t] + tile[t + 1] + tile[t + 2];  // HERE
}
int main() {
    float *in, *out;
    cudaMalloc(&in, 66 * sizeof(float));
    cudaMemset(in, 0, 66 * sizeof(float));
    cudaMalloc(&out, 64 * sizeof(float));
    smooth<<<1, 64>>>(in, out);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
