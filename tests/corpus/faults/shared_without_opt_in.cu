#define BUG 1  // invalid-launch: more than 48 KB of dynamic shared memory must be asked for first
__global__ void stage(int* out) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = tile[31 - threadIdx.x];
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    if (!BUG) cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10);
    stage<<<1, 32, 64 << 10>>>(out);  // HERE
    cudaDeviceSynchronize();
    cudaFree(out);
}
