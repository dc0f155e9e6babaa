#define BUG 1  // use-after-free: the kernel is queued behind the stream-ordered free
__global__ void fill(int* out) {
    out[threadIdx.x] = 1;  // HERE
}
int main() {
    int* scratch;
    cudaMallocAsync(&scratch, 64 * sizeof(int), 0);
    if (BUG) cudaFreeAsync(scratch, 0);
    fill<<<1, 64>>>(scratch);
    if (!BUG) cudaFreeAsync(scratch, 0);
    cudaDeviceSynchronize();
}
