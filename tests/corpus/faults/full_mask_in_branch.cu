#define BUG 1  // warp-mask: the mask names lanes that skip the shuffle and wait at a barrier
__global__ void some(int* out, int n) {
    int value = threadIdx.x;
    unsigned mask = __ballot_sync(~0u, threadIdx.x < n);
    if (threadIdx.x < n) value += __shfl_sync(BUG ? ~0u : mask, value, 0);  // HERE
    __syncthreads();
    out[threadIdx.x] = value;
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    some<<<1, 32>>>(out, 20);
    cudaDeviceSynchronize();
    cudaFree(out);
}
