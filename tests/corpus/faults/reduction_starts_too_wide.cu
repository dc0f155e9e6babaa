#define BUG 1  // out-of-bounds: the first stride is the whole block, and reads the next shared array
__global__ void sum(int* out) {
    __shared__ int sums[64], squares[64];
    int t = threadIdx.x;
    sums[t] = t;
    squares[t] = t * t;
    for (int k = BUG ? blockDim.x : blockDim.x / 2; k > 0; k /= 2) {
        __syncthreads();
        if (t < k) sums[t] += sums[t + k];  // HERE
    }
    out[t] = sums[t] + squares[63 - t];
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    sum<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
