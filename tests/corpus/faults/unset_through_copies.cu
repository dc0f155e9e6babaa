#define BUG 1  // uninitialized-read: unset bytes stay unset through a copy and a kernel that moves them
__global__ void move(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void square(int* data) {
    int value = data[threadIdx.x];  // HERE
    data[threadIdx.x] = value * value;
}
int main() {
    int *a, *b, *c;
    cudaMalloc(&a, 32 * sizeof(int));
    cudaMalloc(&b, 32 * sizeof(int));
    cudaMemset(b, 0, 32 * sizeof(int));
    cudaMalloc(&c, 32 * sizeof(int));
    cudaMemset(c, 0, 32 * sizeof(int));
    if (!BUG) cudaMemset(a, 0, 32 * sizeof(int));
    cudaMemcpy(b, a, 32 * sizeof(int), cudaMemcpyDeviceToDevice);
    move<<<1, 32>>>(b, c);
    square<<<1, 32>>>(c);
    cudaDeviceSynchronize();
    cudaFree(a);
    cudaFree(b);
    cudaFree(c);
}
