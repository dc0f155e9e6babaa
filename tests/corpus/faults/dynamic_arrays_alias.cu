#define BUG 1  // shared-race: two extern __shared__ arrays are the same memory
__global__ void two(int* out) {
    extern __shared__ int first[], second[];
    int t = threadIdx.x, *other = BUG ? second : second + 64;
    first[t] = t;             // HERE
    other[63 - t] = 100 + t;  // HERE
    __syncthreads();
    out[t] = first[t ^ 1] + other[t];
}
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    two<<<1, 64, 128 * sizeof(int)>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
