#define BUG 1  // shared-race: thread 0 reads the counter before the other warps' atomics are done
__global__ void count(int* out) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    atomicAdd(&total, threadIdx.x);  // HERE
    if (!BUG) __syncthreads();
    if (threadIdx.x == 0) *out = total;  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, sizeof(int));
    count<<<1, 128>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
