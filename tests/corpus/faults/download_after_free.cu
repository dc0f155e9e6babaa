#define BUG 1  // use-after-free: the result is copied back after its buffer was freed
int main() {
    int host[64], *device;
    cudaMalloc(&device, sizeof host);
    cudaMemset(device, 0, sizeof host);
    if (BUG) cudaFree(device);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);  // HERE
    if (!BUG) cudaFree(device);
}
