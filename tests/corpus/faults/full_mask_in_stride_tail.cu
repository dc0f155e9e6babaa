#define BUG 1  // warp-mask: the last round of a grid-stride loop ends within a warp, in the middle of the grid
__global__ void countOdd(int* counts, int n) {
    const int first = blockIdx.x * blockDim.x + threadIdx.x;
    int count = 0;
    for (int i = first; (BUG ? i : i / 32 * 32) < n; i += gridDim.x * blockDim.x)
        count += __popc(__ballot_sync(~0U, i < n && i % 2 != 0));  // HERE
    counts[first] = count;
}
int main() {
    int* counts;
    cudaMalloc(&counts, 256 * sizeof(int));
    countOdd<<<4, 64>>>(counts, 256 + 100);
    cudaDeviceSynchronize();
    cudaFree(counts);
}
