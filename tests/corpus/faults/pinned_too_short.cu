#define BUG 1  // bad-copy: a download is longer than the pinned buffer that takes it
int main() {
    int* device;
    cudaMalloc(&device, 256 * sizeof(int));
    cudaMemset(device, 0, 256 * sizeof(int));
    int* pinned;
    cudaMallocHost(&pinned, BUG ? 256 : 256 * sizeof(int));
    cudaMemcpy(pinned, device, 256 * sizeof(int), cudaMemcpyDeviceToHost);  // HERE
    cudaFreeHost(pinned);
    cudaFree(device);
}
