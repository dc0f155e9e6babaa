#define BUG 1  // missing-sync: the program ends with a launch that nothing waited for
#include <cstdio>
__global__ void hello() { printf("hello\n"); }
int main() {
    hello<<<1, 1>>>();  // HERE
    if (!BUG) cudaDeviceSynchronize();
}
