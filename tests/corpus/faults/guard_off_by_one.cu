#define BUG 1  // out-of-bounds: the guard lets i == n through
// says: in[1000]
// says: thread 232 of block 3
__global__ void sum(const int* in, int* total, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (BUG ? i <= n : i < n) atomicAdd(total, in[i]);  // HERE
}
int main() {
    int *in, *total;
    cudaMalloc(&in, 1000 * sizeof(int));
    cudaMemset(in, 0, 1000 * sizeof(int));
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    sum<<<4, 256>>>(in, total, 1000);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(total);
}
