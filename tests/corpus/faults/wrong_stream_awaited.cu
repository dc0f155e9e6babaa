#define BUG 1  // missing-sync: the host waits for one stream, and reads the other's result
#include <cstdio>
__global__ void set(int* out) { *out = 7; }
int main() {
    int* m;
    cudaMallocManaged(&m, 2 * sizeof(int));
    cudaStream_t streams[2];
    for (int s = 0; s < 2; ++s) {
        cudaStreamCreate(&streams[s]);
        set<<<1, 1, 0, streams[s]>>>(m + s);
    }
    cudaStreamSynchronize(streams[BUG ? 0 : 1]);
    std::printf("%d\n", m[1]);  // HERE
    cudaDeviceSynchronize();
    for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
    cudaFree(m);
}
