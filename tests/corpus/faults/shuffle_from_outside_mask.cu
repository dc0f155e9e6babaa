#define BUG 1  // warp-mask: the source lane is not in the mask
__global__ void fetch(int* out) {
    if (threadIdx.x < 16) out[threadIdx.x] = 1 + __shfl_sync(0xffff, threadIdx.x, BUG ? 20 : 10);  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 16 * sizeof(int));
    fetch<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
