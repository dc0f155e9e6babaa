#define BUG 1  // misaligned: doubles are carved out of dynamic shared memory after an odd number of ints
__global__ void carve(double* out, int ints) {
    extern __shared__ int memory[];
    double* values = reinterpret_cast<double*>(memory + ints);
    values[threadIdx.x] = threadIdx.x;  // HERE
    __syncthreads();
    out[threadIdx.x] = values[31 - threadIdx.x];  // HERE
}
int main() {
    double* out;
    cudaMalloc(&out, 32 * sizeof(double));
    carve<<<1, 32, 1024>>>(out, BUG ? 3 : 4);
    cudaDeviceSynchronize();
    cudaFree(out);
}
