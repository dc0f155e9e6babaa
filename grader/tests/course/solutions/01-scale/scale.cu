#include <unistd.h>

#include <cstdio>
#include <cudalab/check.cuh>

__global__ void scale(float* x, float factor, int n) {
    // BEGIN kernel: scale this thread's element.
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= factor;
    // END kernel
}

void scaleOnDevice(float* x, float factor, int n) {
    float* onDevice = nullptr;
    CUDA_CHECK(cudaMalloc(&onDevice, n * sizeof(float)));
    CUDA_CHECK(cudaMemcpy(onDevice, x, n * sizeof(float), cudaMemcpyHostToDevice));
    scale<<<1, n>>>(onDevice, factor, n);
    // BEGIN round-trip: copy back and free.
    CUDA_CHECK(cudaMemcpy(x, onDevice, n * sizeof(float), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(onDevice));
    // END round-trip
}

struct Machine {
    int devices = 0;
    int multiprocessors = 0;
};

Machine query() {
    Machine machine;
    // BEGIN query: ask the runtime.
    if (cudaGetDeviceCount(&machine.devices) != cudaSuccess) return {};
    CUDA_CHECK(cudaDeviceGetAttribute(&machine.multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    // END query
    return machine;
}

int main(int, char** argv) {
    float x = 0;
    while (access("in.txt", R_OK) != 0) usleep(1000);
    if (std::fscanf(std::fopen("in.txt", "r"), "%f", &x) != 1) return 1;
    scaleOnDevice(&x, std::stof(argv[1]), 1);
    std::fprintf(std::fopen("out.txt", "w"), "%g\n", x);
    std::printf("%g\n", x);
}
