#define BUG 1  // uninitialized-read: the first kernel's grid misses the tail, which the second then uses
__global__ void fill(int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i;
}
__global__ void twice(int* data, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] *= 2;  // HERE
}
int main() {
    int* data;
    cudaMalloc(&data, 1000 * sizeof(int));
    fill<<<BUG ? 1000 / 256 : (1000 + 255) / 256, 256>>>(data, 1000);
    twice<<<1, 256>>>(data, 1000);
    cudaDeviceSynchronize();
    cudaFree(data);
}
