#define BUG 1  // out-of-bounds: the shared tile is indexed by the global index
__global__ void reverse(int* data) {
    __shared__ int tile[64];
    int i = blockIdx.x * 64 + threadIdx.x;
    tile[BUG ? i : threadIdx.x] = data[i];  // HERE
    __syncthreads();
    data[i] = tile[63 - threadIdx.x];
}
int main() {
    int* data;
    cudaMalloc(&data, 256 * sizeof(int));
    cudaMemset(data, 0, 256 * sizeof(int));
    reverse<<<4, 64>>>(data);
    cudaDeviceSynchronize();
    cudaFree(data);
}
