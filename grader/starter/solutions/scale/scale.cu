// Multiplies an array by a number on the GPU.
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <vector>

// Multiplies x[i] by factor for every i below n. It must be right for any 1-D launch with at least n threads.
__global__ void scale(float* x, float factor, int n) {
    // BEGIN kernel: find this thread's element, and scale it if there is one.
    const unsigned element = blockIdx.x * blockDim.x + threadIdx.x;
    if (element < n) x[element] *= factor;
    // END kernel
}

// Starts scale on the whole of x, which is in device memory.
void launchScale(float* x, float factor, int n) {
    // BEGIN launch: choose a block size, and launch enough blocks.
    const int blockSize = 256;
    scale<<<(n - 1) / blockSize + 1, blockSize>>>(x, factor, n);
    CUDA_CHECK_LAUNCH();
    // END launch
}

int main() {
    cudalab::DeviceBuffer<float> x(std::vector<float>{1, 2, 3});
    launchScale(x.data(), 10, 3);
    for (const float value : x.toVector()) std::printf("%g\n", value);
}
