#define BUG 1  // global-race: far-apart blocks meet at one element only
__global__ void fill(int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[BUG && i == 200 * 64 + 5 ? 100 * 64 + 7 : i] = i;  // HERE
}
int main() {
    int* out;
    cudaMalloc(&out, 300 * 64 * sizeof(int));
    fill<<<300, 64>>>(out);
    cudaDeviceSynchronize();
    cudaFree(out);
}
