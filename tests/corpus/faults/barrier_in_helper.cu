#define BUG 1  // barrier-divergence: a helper with a barrier in it is called by one warp only
__device__ int countOdd(int value) {
    return __syncthreads_count(value % 2);  // HERE
}
__global__ void count(int* out) {
    int odd = 0;
    if (!BUG || threadIdx.x < 32) odd = countOdd(threadIdx.x);  // HERE
    out[threadIdx.x] = odd;
    __syncthreads();  // HERE
    out[64 + threadIdx.x] = 1;
}
int main() {
    int* out;
    cudaMalloc(&out, 128 * sizeof(int));
    count<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
