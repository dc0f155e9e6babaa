#define BUG 1  // missing-sync: fread fills the pinned buffer that is still being copied
#include <cstdio>
int main() {
    char* device;
    cudaMalloc(&device, 65536 * sizeof(char));
    static char contents[65536] = "data";
    std::FILE* file = std::tmpfile();
    std::fwrite(contents, 1, sizeof contents, file);
    std::rewind(file);
    char* pinned;
    cudaMallocHost(&pinned, 32768);
    for (int round = 0; round < 2; ++round) {
        size_t bytes = std::fread(pinned, 1, 32768, file);  // HERE
        cudaMemcpyAsync(device + round * 32768, pinned, bytes, cudaMemcpyHostToDevice);
        if (!BUG) cudaStreamSynchronize(0);
    }
    cudaDeviceSynchronize();
    cudaFreeHost(pinned);
    cudaFree(device);
}
