#define BUG 1  // warp-mask: the upper half of a warp syncs with the lower half's mask
__global__ void halves(int* out) {
    out[threadIdx.x] = 1;
    if (threadIdx.x >= 16) __syncwarp(BUG ? 0x0000ffff : 0xffff0000);  // HERE
    out[32 + threadIdx.x] = 2;
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    halves<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
