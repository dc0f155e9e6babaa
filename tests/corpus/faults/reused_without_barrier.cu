#define BUG 1  // shared-race: a block-wide helper is called twice, and its result is overwritten too soon
__device__ int fromThread(int value, int source) {
    __shared__ int slot;
    if (threadIdx.x == source) slot = value;  // HERE
    __syncthreads();
    int result = slot;  // HERE
    if (!BUG) __syncthreads();
    return result;
}
__global__ void twice(int* out) {
    int first = fromThread(threadIdx.x, 3);
    out[threadIdx.x] = first + fromThread(threadIdx.x, 40);
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    twice<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
