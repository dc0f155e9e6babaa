#define BUG 1  // invalid-launch: the grid and the block are given in the wrong order
// says: 2000
__global__ void fill(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
int main() {
    int* out;
    cudaMalloc(&out, 2000 * 32 * sizeof(int));
    fill<<<BUG ? 32 : 2000, BUG ? 2000 : 32>>>(out);  // HERE
    cudaDeviceSynchronize();
    cudaFree(out);
}
