#define BUG 1  // barrier-divergence: the last block's spare threads skip the barrier, and then go on working
__global__ void smooth(const int* in, int* out, int n) {
    __shared__ int tile[64];
    int i = blockIdx.x * 64 + threadIdx.x, value = 0;
    if (!BUG || i < n) {
        tile[threadIdx.x] = i < n ? in[i] : 0;
        __syncthreads();  // HERE
        value = tile[threadIdx.x / 2];
    }
    out[i] = value;
}
int main() {
    int *in, *out;
    cudaMalloc(&in, 100 * sizeof(int));
    cudaMemset(in, 0, 100 * sizeof(int));
    cudaMalloc(&out, 128 * sizeof(int));
    smooth<<<2, 64>>>(in, out, 100);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
