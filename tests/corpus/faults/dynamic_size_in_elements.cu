#define BUG 1  // out-of-bounds: the size of dynamic shared memory is in elements, not in bytes
__global__ void reverse(double* out) {
    extern __shared__ double tile[];
    tile[threadIdx.x] = threadIdx.x;  // HERE
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];  // HERE
}
int main() {
    double* out;
    cudaMalloc(&out, 64 * sizeof(double));
    reverse<<<1, 64, BUG ? 64 : 64 * sizeof(double)>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
