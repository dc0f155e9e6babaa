#define BUG 1  // use-after-free: a pointer is kept while its buffer is freed and allocated again
__global__ void fill(int* out) {
    out[threadIdx.x] = 1;  // HERE
}
int main() {
    int* buffer;
    cudaMalloc(&buffer, 64 * sizeof(int));
    int* kept = buffer;
    cudaFree(buffer);
    cudaMalloc(&buffer, 64 * sizeof(int));
    fill<<<1, 64>>>(BUG ? kept : buffer);
    cudaDeviceSynchronize();
    cudaFree(buffer);
}
