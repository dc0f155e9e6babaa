#define BUG 1  // global-race: every block writes the first block's elements, each with its own values
__global__ void fill(int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[BUG ? threadIdx.x : i] = i;  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 256 * sizeof(int));
    fill<<<4, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
