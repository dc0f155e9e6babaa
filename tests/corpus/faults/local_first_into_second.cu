#define BUG 1  // out-of-bounds: the first per-thread array overruns, and the frame as a whole does not
__global__ void two(int* out, int n) {
    int first[8], second[8], third[8];
    for (int i = 0; i < 8; ++i) first[i] = i, second[i] = 2 * i, third[i] = threadIdx.x;
    second[n] = 5;  // HERE
    out[threadIdx.x] = first[threadIdx.x % 8] + second[threadIdx.x % 8] + third[threadIdx.x % 8];
}
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    two<<<1, 32>>>(out, BUG ? 9 : 7);
    cudaDeviceSynchronize();
    cudaFree(out);
}
