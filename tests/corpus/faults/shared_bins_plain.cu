#define BUG 1  // shared-race: shared bins are incremented without an atomic
__global__ void count(int* out) {
    __shared__ int bins[32];
    if (threadIdx.x < 32) bins[threadIdx.x] = 0;
    __syncthreads();
    if (BUG)
        ++bins[threadIdx.x % 32];  // HERE
    else
        atomicAdd(&bins[threadIdx.x % 32], 1);
    __syncthreads();
    if (threadIdx.x < 32) out[threadIdx.x] = bins[threadIdx.x];
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    count<<<1, 128>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
