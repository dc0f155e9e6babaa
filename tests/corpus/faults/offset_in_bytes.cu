#define BUG 1  // bad-copy: an offset in bytes is added to a typed pointer
int main() {
    float* device;
    cudaMalloc(&device, 128 * sizeof(float));
    cudaMemset(device, 0, 128 * sizeof(float));
    float host[64];
    cudaMemcpy(host, device + (BUG ? 20 * sizeof(float) : 20), sizeof host, cudaMemcpyDeviceToHost);  // HERE
    cudaFree(device);
}
