#define BUG 1  // warp-mask: all 32 lanes shuffle, and the mask names only 16
__global__ void spread(int* out) {
    out[threadIdx.x] = __shfl_sync(BUG ? 0xffff : 0xffffffff, threadIdx.x, 0);  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    spread<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
