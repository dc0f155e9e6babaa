// Kernels that use pinned and registered host memory directly, and what the runtime says of each kind of pointer.
#include "testbed.cuh"
__global__ void twice(const int* in, int* out) { out[globalIndex()] = 2 * in[globalIndex()]; }
int main() {
    int *pinned, *managed, *mapped;
    std::vector<int> plain(256, 21), registered(256);
    Array<int> device(256);
    cudaHostAlloc(&pinned, 256 * sizeof(int), cudaHostAllocMapped);
    cudaMallocManaged(&managed, 256 * sizeof(int));
    cudaHostRegister(registered.data(), 256 * sizeof(int), cudaHostRegisterMapped);
    cudaHostGetDevicePointer(&mapped, registered.data(), 0);
    cudaMemcpy(device, plain.data(), 256 * sizeof(int), cudaMemcpyDefault);
    twice<<<2, 128>>>(device, pinned);
    twice<<<2, 128>>>(pinned, mapped);
    twice<<<2, 128>>>(mapped, managed);
    cudaDeviceSynchronize();
    std::printf("%d %d %d\n", pinned[255], registered[255], managed[255]);
    for (int* pointer : {plain.data(), pinned + 1, device.data + 2, managed + 3, registered.data()}) {
        cudaPointerAttributes attributes;
        cudaPointerGetAttributes(&attributes, pointer);
        std::printf("type %d\n", attributes.type);
    }
    cudaHostUnregister(registered.data());
    cudaFreeHost(pinned);
    cudaFree(managed);
}
