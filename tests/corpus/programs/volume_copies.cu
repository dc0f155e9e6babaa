// A pitched volume is cleared, filled from part of a host array, changed by a kernel and copied back.
#include "testbed.cuh"
__global__ void addDepth(cudaPitchedPtr volume) {
    char* row = static_cast<char*>(volume.ptr) + (blockIdx.x * volume.ysize + threadIdx.y) * volume.pitch;
    reinterpret_cast<unsigned*>(row)[threadIdx.x] += 1000 * blockIdx.x;
}
int main() {
    std::vector<unsigned> host = randomNumbers(7 * 5 * 3, 100);
    cudaPitchedPtr volume, packed = make_cudaPitchedPtr(host.data(), 7 * sizeof(unsigned), 7, 5);
    cudaExtent whole = make_cudaExtent(7 * sizeof(unsigned), 5, 3);
    cudaMalloc3D(&volume, whole);
    cudaMemset3D(volume, 0, whole);
    cudaMemcpy3DParms up{}, down{};
    up.srcPtr = down.dstPtr = packed;
    up.dstPtr = down.srcPtr = volume;
    up.dstPos = make_cudaPos(sizeof(unsigned), 1, 1);
    up.extent = make_cudaExtent(4 * sizeof(unsigned), 3, 2);
    down.extent = whole;
    up.kind = cudaMemcpyHostToDevice;
    down.kind = cudaMemcpyDeviceToHost;
    cudaMemcpy3D(&up);
    addDepth<<<3, dim3(7, 5)>>>(volume);
    cudaMemcpy3D(&down);
    Array<unsigned>(host).show("volume");
    cudaFree(volume.ptr);
}
