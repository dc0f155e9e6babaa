#define BUG 1  // global-race: lanes of one warp shift an array in place
__global__ void shift(int* data) {
    int next = data[threadIdx.x + 1];  // HERE
    if (!BUG) __syncwarp();
    data[threadIdx.x] = next + threadIdx.x + 1;  // HERE
}
int main() {
    int* data;
    cudaMalloc(&data, 33 * sizeof(int));
    cudaMemset(data, 0, 33 * sizeof(int));
    shift<<<1, 32>>>(data);
    cudaDeviceSynchronize();
    cudaFree(data);
}
