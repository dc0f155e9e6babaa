#define BUG 1  // wrong-address-space: the C library's memcpy is given a device pointer
#include <cstdio>
#include <cstring>
int main() {
    int* device;
    cudaMalloc(&device, 4096 * sizeof(int));
    cudaMemset(device, 0, 4096 * sizeof(int));
    static int host[4096];
    volatile size_t bytes = sizeof host;
    if (BUG)
        std::memcpy(host, device, bytes);  // HERE
    else
        cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost);
    std::printf("%d\n", host[bytes % 7]);
    cudaFree(device);
}
