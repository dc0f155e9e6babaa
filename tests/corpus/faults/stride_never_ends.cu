#define BUG 1  // timeout: an unsigned stride is always at least 0
__global__ void halve(int* out) {
    for (unsigned k = blockDim.x / 2; BUG || k > 0; k /= 2) {  // HERE
        if (threadIdx.x < k) out[threadIdx.x] += 1;            // HERE
        __syncthreads();                                       // HERE
    }  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    cudaMemset(out, 0, 64 * sizeof(int));
    halve<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
