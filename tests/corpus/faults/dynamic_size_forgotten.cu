#define BUG 1  // out-of-bounds: the launch asks for no dynamic shared memory
// says: no room
__global__ void reverse(int* out) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = threadIdx.x;  // HERE
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    reverse<<<1, 64, BUG ? 0 : 64 * sizeof(int)>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
