#define BUG 1  // use-after-free: the host prints managed memory after freeing it
#include <cstdio>
int main() {
    int* m;
    cudaMallocManaged(&m, sizeof(int));
    *m = 7;
    if (BUG) cudaFree(m);
    std::printf("%d\n", *m);  // HERE
    if (!BUG) cudaFree(m);
}
