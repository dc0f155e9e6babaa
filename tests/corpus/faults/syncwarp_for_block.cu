#define BUG 1  // shared-race: __syncwarp stands where values cross between warps
__global__ void sums(int* out) {
    __shared__ int perWarp[4];
    if (threadIdx.x % 32 == 0) perWarp[threadIdx.x / 32] = threadIdx.x;  // HERE
    if (BUG)
        __syncwarp();
    else
        __syncthreads();
    out[threadIdx.x] = perWarp[threadIdx.x % 4];  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 128 * sizeof(int));
    sums<<<1, 128>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
