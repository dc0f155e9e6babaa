#define BUG 1  // uninitialized-read: only block 0 sets its shared value, as if the blocks shared it
__global__ void scale(float* data, float by) {
    __shared__ float factor[2];
    if (threadIdx.x < 2 && (!BUG || blockIdx.x == 0)) factor[threadIdx.x] = by;
    __syncthreads();
    data[blockIdx.x * 32 + threadIdx.x] *= factor[threadIdx.x % 2];  // HERE
}
int main() {
    float* data;
    cudaMalloc(&data, 128 * sizeof(float));
    cudaMemset(data, 0, 128 * sizeof(float));
    scale<<<4, 32>>>(data, 2);
    cudaDeviceSynchronize();
    cudaFree(data);
}
