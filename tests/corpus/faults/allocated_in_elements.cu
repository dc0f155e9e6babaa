#define BUG 1  // out-of-bounds: cudaMalloc was given a count of elements, not of bytes
__global__ void fill(float* out) {
    out[threadIdx.x] = 1;  // HERE
}
int main() {
    float* d;
    cudaMalloc(&d, BUG ? 100 : 100 * sizeof(float));
    fill<<<1, 100>>>(d);
    cudaDeviceSynchronize();
    cudaFree(d);
}
