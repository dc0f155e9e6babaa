#define BUG 1  // global-race: a grid-stride loop steps by the block, so the blocks repeat each other's work
__global__ void increment(int* data, int n) {
    int stride = BUG ? blockDim.x : blockDim.x * gridDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) ++data[i];  // HERE
}
int main() {
    int* data;
    cudaMalloc(&data, 1000 * sizeof(int));
    cudaMemset(data, 0, 1000 * sizeof(int));
    increment<<<4, 64>>>(data, 1000);
    cudaDeviceSynchronize();
    cudaFree(data);
}
