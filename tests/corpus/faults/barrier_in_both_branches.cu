#define BUG 1  // barrier-divergence: odd and even threads each wait at a barrier of their own
__global__ void both(int* out) {
    int t = threadIdx.x;
    if (t % 2) {
        out[t] = 1;
        if (BUG) __syncthreads();  // HERE
        atomicAdd(&out[64], 1);
    } else {
        atomicAdd(&out[65], 2);
        if (BUG) __syncthreads();  // HERE
        out[t] = 2;
    }
}
int main() {
    int* out;
    cudaMalloc(&out, 66 * sizeof(int));
    cudaMemset(out, 0, 66 * sizeof(int));
    both<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
