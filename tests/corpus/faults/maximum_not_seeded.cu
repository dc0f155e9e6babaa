#define BUG 1  // uninitialized-read: a shared maximum starts with no value
__global__ void largest(int* out) {
    __shared__ int best;
    if (!BUG && threadIdx.x == 0) best = 0;
    __syncthreads();
    atomicMax(&best, threadIdx.x);  // HERE
    __syncthreads();
    if (threadIdx.x == 0) *out = best;
}
int main() {
    int* out;
    cudaMalloc(&out, sizeof(int));
    largest<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
