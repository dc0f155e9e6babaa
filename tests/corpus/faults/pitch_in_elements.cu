#define BUG 1  // bad-copy: a 2-D copy's pitch is in elements, and so smaller than its width
int main() {
    float* device;
    cudaMalloc(&device, 8 * 16 * sizeof(float));
    float host[8][16] = {};
    cudaMemcpy2D(device, BUG ? 16 : 64, host, 64, 64, 8, cudaMemcpyHostToDevice);  // HERE
    cudaFree(device);
}
