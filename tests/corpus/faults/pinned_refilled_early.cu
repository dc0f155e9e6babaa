#define BUG 1  // missing-sync: the host refills a pinned buffer while its upload may still run
int main() {
    int* device;
    cudaMalloc(&device, 128 * sizeof(int));
    int* pinned;
    cudaMallocHost(&pinned, 64 * sizeof(int));
    for (int round = 0; round < 2; ++round) {
        for (int i = 0; i < 64; ++i) pinned[i] = round + i;  // HERE
        cudaMemcpyAsync(device + 64 * round, pinned, 64 * sizeof(int), cudaMemcpyHostToDevice);
        if (!BUG) cudaStreamSynchronize(0);
    }
    cudaDeviceSynchronize();
    cudaFreeHost(pinned);
    cudaFree(device);
}
