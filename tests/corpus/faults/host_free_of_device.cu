#define BUG 1  // bad-free: device memory is given to the C library's free
#include <cstdlib>
int main() {
    int* d;
    cudaMalloc(&d, 128);
    if (BUG)
        std::free(d);  // HERE
    else
        cudaFree(d);
}
