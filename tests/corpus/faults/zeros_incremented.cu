#define BUG 1  // global-race: bins are updated without an atomic, and each pair of threads stores the same count
__global__ void count(const int* in, int* bins) {
    int bin = in[threadIdx.x] + threadIdx.x / 2;
    if (BUG)
        ++bins[bin];  // HERE
    else
        atomicAdd(&bins[bin], 1);
}
int main() {
    int *in, *bins;
    cudaMalloc(&in, 32 * sizeof(int));
    cudaMemset(in, 0, 32 * sizeof(int));
    cudaMalloc(&bins, 16 * sizeof(int));
    cudaMemset(bins, 0, 16 * sizeof(int));
    count<<<1, 32>>>(in, bins);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(bins);
}
