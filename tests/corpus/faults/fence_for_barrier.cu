#define BUG 1  // shared-race: a fence orders one thread's writes, and makes nobody wait
__global__ void reverse(int* out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;  // HERE
    if (BUG)
        __threadfence_block();
    else
        __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    reverse<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
