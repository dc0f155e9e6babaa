#define BUG 1  // timeout: a grid-stride loop steps by blockIdx.x, which is 0 in the first block
__global__ void increment(int* data, int n) {
    int stride = blockDim.x * (BUG ? blockIdx.x : gridDim.x);
    for (int i = threadIdx.x; i < n; i += stride) atomicAdd(&data[i], 1);  // HERE
}
int main() {
    int* data;
    cudaMalloc(&data, 100 * sizeof(int));
    cudaMemset(data, 0, 100 * sizeof(int));
    increment<<<1, 32>>>(data, 100);
    cudaDeviceSynchronize();
    cudaFree(data);
}
