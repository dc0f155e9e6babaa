// Stream-ordered allocation: a buffer is freed in its stream while the host has waited for nothing.
#include "testbed.cuh"
__global__ void fill(int* out, int value) { out[threadIdx.x] = value + threadIdx.x; }
__global__ void accumulate(const int* in, int* total) { total[threadIdx.x] += in[threadIdx.x]; }
int main() {
    Array<int> total(zeros(100));
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMemPool_t pool;
    unsigned long long keep = ~0ull;
    cudaDeviceGetDefaultMemPool(&pool, 0);
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
    for (int round = 0; round < 5; ++round) {
        int* scratch;
        cudaMallocAsync(&scratch, 100 * sizeof(int), stream);
        fill<<<1, 100, 0, stream>>>(scratch, round);
        accumulate<<<1, 100, 0, stream>>>(scratch, total);
        cudaFreeAsync(scratch, stream);
    }
    cudaStreamSynchronize(stream);
    total.show("total");
    cudaStreamDestroy(stream);
}
