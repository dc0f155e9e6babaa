#define BUG 1  // shared-race: atomics begin before thread 0 has zeroed the counter
__global__ void count(int* out) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;  // HERE
    if (!BUG) __syncthreads();
    atomicAdd(&total, 1);  // HERE
    __syncthreads();
    if (threadIdx.x == 0) *out = total;
}
int main() {
    int* out;
    cudaMalloc(&out, sizeof(int));
    count<<<1, 128>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
