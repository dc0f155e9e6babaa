#define BUG 1  // global-race: the warps of one block reverse an array in place
__global__ void reverse(int* data) {
    int other = data[127 - threadIdx.x];  // HERE
    if (!BUG) __syncthreads();
    data[threadIdx.x] = other + threadIdx.x + 1;  // HERE
}
int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    reverse<<<1, 128>>>(data);
    cudaDeviceSynchronize();
    cudaFree(data);
}
