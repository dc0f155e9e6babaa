#define BUG 1  // bad-copy: the vector that takes the download is still empty
#include <vector>
int main() {
    int* device;
    cudaMalloc(&device, 256 * sizeof(int));
    cudaMemset(device, 0, 256 * sizeof(int));
    std::vector<int> host(BUG ? 0 : 256);
    cudaMemcpy(host.data(), device, 256 * sizeof(int), cudaMemcpyDeviceToHost);  // HERE
    cudaFree(device);
}
