#define BUG 1  // wrong-address-space: the kernel is given the host's array, not the device's copy
#include <vector>
__global__ void twice(float* data) {
    data[threadIdx.x] *= 2;  // HERE
}
int main() {
    float* device;
    cudaMalloc(&device, 64 * sizeof(float));
    cudaMemset(device, 0, 64 * sizeof(float));
    std::vector<float> host(64);
    twice<<<1, 64>>>(BUG ? host.data() : device);  // HERE
    cudaDeviceSynchronize();
    cudaFree(device);
}
