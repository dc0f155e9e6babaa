#define BUG 1  // use-after-free: the host prints pinned memory after freeing it
#include <cstdio>
int main() {
    int* pinned;
    cudaMallocHost(&pinned, sizeof(int));
    *pinned = 7;
    if (BUG) cudaFreeHost(pinned);
    std::printf("%d\n", *pinned);  // HERE
    if (!BUG) cudaFreeHost(pinned);
}
