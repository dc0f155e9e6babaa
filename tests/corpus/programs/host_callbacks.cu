// Host functions in a stream read what came before them, and write what comes after.
#include "testbed.cuh"
__global__ void twice(int* value) { *value *= 2; }
int main() {
    int* pinned;
    cudaMallocHost(&pinned, sizeof(int));
    *pinned = 1;
    Array<int> device(1);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    for (int round = 0; round < 3; ++round) {
        cudaMemcpyAsync(device, pinned, sizeof(int), cudaMemcpyHostToDevice, stream);
        twice<<<1, 1, 0, stream>>>(device);
        cudaMemcpyAsync(pinned, device, sizeof(int), cudaMemcpyDeviceToHost, stream);
        cudaLaunchHostFunc(stream, [](void* value) { std::printf("%d\n", ++*static_cast<int*>(value)); }, pinned);
    }
    cudaStreamAddCallback(
        stream, [](cudaStream_t, cudaError_t error, void*) { std::printf("status %d\n", error); }, nullptr, 0);
    cudaStreamSynchronize(stream);
    std::printf("last %d\n", *pinned);
    cudaStreamDestroy(stream);
    cudaFreeHost(pinned);
}
