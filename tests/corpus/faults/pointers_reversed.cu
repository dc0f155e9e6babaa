#define BUG 1  // bad-copy: source and destination are swapped in a download
int main() {
    int* device;
    cudaMalloc(&device, 64 * sizeof(int));
    cudaMemset(device, 0, 64 * sizeof(int));
    int host[64] = {};
    cudaMemcpy(BUG ? device : host, BUG ? host : device, sizeof host, cudaMemcpyDeviceToHost);  // HERE
    cudaFree(device);
}
