#define BUG 1  // out-of-bounds: the mask is indexed from -radius, without adding the radius
__constant__ float mask[5];
__global__ void weigh(float* out, int radius) {
    float total = 0;
    for (int k = -radius; k <= radius; ++k) total += mask[BUG ? k : k + radius];  // HERE
    out[threadIdx.x] = total;
}
int main() {
    float* out;
    cudaMalloc(&out, 32 * sizeof(float));
    weigh<<<1, 32>>>(out, 2);
    cudaDeviceSynchronize();
    cudaFree(out);
}
