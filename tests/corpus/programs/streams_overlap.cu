// Four streams work on their own quarters of the same buffers.
#include "testbed.cuh"
__global__ void square(int* data, int n) {
    if (int i = globalIndex(); i < n) data[i] *= data[i];
}
int main() {
    const int part = 333, bytes = part * sizeof(int);
    int *host, least, greatest;
    cudaHostAlloc(&host, 4 * bytes, cudaHostAllocDefault);
    for (int i = 0; i < 4 * part; ++i) host[i] = i;
    Array<int> device(4 * part);
    cudaStream_t streams[4];
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    for (int s = 0; s < 4; ++s) {
        cudaStreamCreateWithPriority(&streams[s], cudaStreamNonBlocking, s % 2 ? least : greatest);
        cudaMemcpyAsync(device + s * part, host + s * part, bytes, cudaMemcpyHostToDevice, streams[s]);
        square<<<3, 128, 0, streams[s]>>>(device + s * part, part);
        cudaMemcpyAsync(host + s * part, device + s * part, bytes, cudaMemcpyDeviceToHost, streams[s]);
    }
    for (int s = 3; s >= 0; --s) {
        cudaStreamSynchronize(streams[s]);
        std::printf("%d %d\n", host[s * part], host[s * part + part - 1]);
        cudaStreamDestroy(streams[s]);
    }
    cudaFreeHost(host);
}
