#define BUG 1  // missing-sync: the host reads a pinned buffer while the download may still run
#include <cstdio>
int main() {
    int* device;
    cudaMalloc(&device, 64 * sizeof(int));
    cudaMemset(device, 0, 64 * sizeof(int));
    int* pinned;
    cudaMallocHost(&pinned, 64 * sizeof(int));
    cudaMemcpyAsync(pinned, device, 64 * sizeof(int), cudaMemcpyDeviceToHost);
    if (!BUG) cudaStreamSynchronize(0);
    std::printf("%d\n", pinned[9]);  // HERE
    cudaDeviceSynchronize();
    cudaFreeHost(pinned);
    cudaFree(device);
}
