#define BUG 1  // invalid-launch: a block is at most 64 threads deep
__global__ void fill(int* out) { out[threadIdx.z] = 1; }
int main() {
    int* out;
    cudaMalloc(&out, 128 * sizeof(int));
    fill<<<1, dim3(1, 1, BUG ? 128 : 64)>>>(out);  // HERE
    cudaDeviceSynchronize();
    cudaFree(out);
}
