// Shows that the toolchain works inside the sandbox and, given an argument, that the GPU's driver does.
#include <cstdio>

__global__ void copy(int* to, const int* from) { *to = *from; }

int main(int count, char**) {
    if (count < 2) return 0;
    int* pinned = nullptr;
    int* managed = nullptr;
    cudaMallocHost(&pinned, sizeof(int));
    cudaMallocManaged(&managed, sizeof(int));
    copy<<<1, 1>>>(managed, pinned);
    cudaDeviceSynchronize();
    const cudaError_t error = cudaGetLastError();
    std::puts(cudaGetErrorName(error));
    return error == cudaSuccess ? 0 : 1;
}
