#define BUG 1  // uninitialized-read: cudaMemset was given a count of elements, so most bins stay unset
__global__ void count(int* bins) {
    atomicAdd(&bins[threadIdx.x % 64], 1);  // HERE
}
int main() {
    int* bins;
    cudaMalloc(&bins, 64 * sizeof(int));
    cudaMemset(bins, 0, BUG ? 64 : 64 * sizeof(int));
    count<<<1, 256>>>(bins);
    cudaDeviceSynchronize();
    cudaFree(bins);
}
