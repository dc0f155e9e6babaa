#define BUG 1  // invalid-launch: the block is larger than the kernel's __launch_bounds__
__global__ void __launch_bounds__(128) fill(int* out) { out[threadIdx.x] = 1; }
int main() {
    int* out;
    cudaMalloc(&out, 256 * sizeof(int));
    fill<<<1, BUG ? 256 : 128>>>(out);  // HERE
    cudaDeviceSynchronize();
    cudaFree(out);
}
