#define BUG 1  // out-of-bounds: a loop reads past a __constant__ mask, into the next constant
// says: mask[5]
__constant__ float mask[5] = {1, 2, 3, 2, 1}, scale[4] = {9, 9, 9, 9};
__global__ void weigh(float* out, int width) {
    float total = 0;
    for (int k = 0; k < width + BUG; ++k) total += mask[k];  // HERE
    out[threadIdx.x] = total / scale[threadIdx.x % 4];
}
int main() {
    float* out;
    cudaMalloc(&out, 32 * sizeof(float));
    weigh<<<1, 32>>>(out, 5);
    cudaDeviceSynchronize();
    cudaFree(out);
}
