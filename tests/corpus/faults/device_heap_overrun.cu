#define BUG 1  // out-of-bounds: a buffer from the device's malloc is one element short
__global__ void fill(int** kept, int n) {
    int* mine = kept[threadIdx.x] = static_cast<int*>(malloc((n - BUG) * sizeof(int)));
    for (int i = 0; i < n; ++i) mine[i] = i;  // HERE
}
__global__ void release(int** kept) { free(kept[threadIdx.x]); }
int main() {
    int** kept;
    cudaMalloc(&kept, 4 * sizeof(int*));
    fill<<<1, 4>>>(kept, 6);
    release<<<1, 4>>>(kept);
    cudaDeviceSynchronize();
    cudaFree(kept);
}
