#define BUG 1  // use-after-free: one thread frees the block's buffer before the others have read it
__global__ void share(int* out) {
    __shared__ int* buffer;
    if (threadIdx.x == 0) buffer = new int(7);
    if (BUG && threadIdx.x == 0) delete buffer;
    __syncthreads();
    out[threadIdx.x] = *buffer;  // HERE
    __syncthreads();
    if (!BUG && threadIdx.x == 0) delete buffer;
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    share<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
