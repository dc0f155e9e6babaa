#define BUG 1  // bad-copy: the buffer has n bytes and not n ints, in a program of many small objects
// says: covers 8000 bytes of its source, which is a host buffer of 2000 bytes
#include <cstdlib>
#include <list>
int main() {
    const std::list<int> many(50000);
    int* device;
    cudaMalloc(&device, 2000 * sizeof(int));
    void* host = calloc(2000, BUG ? 1 : sizeof(int));
    cudaMemcpy(device, host, 2000 * sizeof(int), cudaMemcpyHostToDevice);  // HERE
    free(host);
    cudaFree(device);
}
