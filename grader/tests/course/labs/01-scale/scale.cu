#include <unistd.h>

#include <cstdio>
#include <cudalab/check.cuh>

__global__ void scale(float* x, float factor, int n) {
    // TODO(kernel): scale this thread's element.
}

void scaleOnDevice(float* x, float factor, int n) {
    float* onDevice = nullptr;
    CUDA_CHECK(cudaMalloc(&onDevice, n * sizeof(float)));
    CUDA_CHECK(cudaMemcpy(onDevice, x, n * sizeof(float), cudaMemcpyHostToDevice));
    scale<<<1, n>>>(onDevice, factor, n);
    // TODO(round-trip): copy back and free.
}

struct Machine {
    int devices = 0;
    int multiprocessors = 0;
};

Machine query() {
    Machine machine;
    // TODO(query): ask the runtime.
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
