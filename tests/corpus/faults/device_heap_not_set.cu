#define BUG 1  // uninitialized-read: the device's malloc does not zero its memory
__global__ void count(int* out, int slot) {
    int* counts = static_cast<int*>(malloc(4 * sizeof(int)));
    for (int i = 0; i < 4 - BUG; ++i) counts[i] = 0;
    out[threadIdx.x] = counts[slot] + 1;  // HERE
    free(counts);
}
int main() {
    int* out;
    cudaMalloc(&out, 4 * sizeof(int));
    count<<<1, 4>>>(out, 3);
    cudaDeviceSynchronize();
    cudaFree(out);
}
