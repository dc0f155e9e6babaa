#define BUG 1  // barrier-divergence: threads go round a loop with a barrier a different number of times
__global__ void rounds(int* data, int n) {
    for (int i = threadIdx.x; i < (BUG ? n : 128); i += blockDim.x) {
        if (i < n) data[i] = i;
        __syncthreads();  // HERE
    }
    data[128 + threadIdx.x] = 1;
    __syncthreads();  // HERE
    data[192 + threadIdx.x] = 2;
}
int main() {
    int* data;
    cudaMalloc(&data, 256 * sizeof(int));
    rounds<<<1, 64>>>(data, 100);
    cudaDeviceSynchronize();
    cudaFree(data);
}
