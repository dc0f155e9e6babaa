#define BUG 1  // shared-race: a 2-D block indexes its tile by x alone, so its rows write different values there
__global__ void stage(int* out) {
    __shared__ int tile[256];
    int t = threadIdx.y * 16 + threadIdx.x;
    tile[BUG ? threadIdx.x : t] = t;  // HERE
    __syncthreads();
    out[t] = tile[15 - threadIdx.x];
}
int main() {
    int* out;
    cudaMalloc(&out, 256 * sizeof(int));
    stage<<<1, dim3(16, 16)>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
