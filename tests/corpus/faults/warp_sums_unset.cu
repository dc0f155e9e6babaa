#define BUG 1  // uninitialized-read: the first warp adds up 32 partial sums, and the block has only 4 warps
__global__ void sum(int* out) {
    __shared__ int perWarp[32];
    if (threadIdx.x % 32 == 0) perWarp[threadIdx.x / 32] = 1;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    int value = BUG || threadIdx.x < blockDim.x / 32 ? perWarp[threadIdx.x] : 0;  // HERE
    for (int k = 16; k > 0; k /= 2) value += __shfl_down_sync(~0u, value, k);
    if (threadIdx.x == 0) *out = value;
}
int main() {
    int* out;
    cudaMalloc(&out, sizeof(int));
    sum<<<1, 128>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
