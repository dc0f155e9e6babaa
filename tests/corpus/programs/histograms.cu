// Histograms with global atomics, with private bins, and with byte counters that share words.
#include "testbed.cuh"
__global__ void direct(const unsigned char* in, int n, unsigned* bins) {
    if (globalIndex() < n) atomicAdd(&bins[in[globalIndex()]], 1);
}
__global__ void privatised(const unsigned char* in, int n, unsigned* bins) {
    __shared__ unsigned mine[256];
    for (int b = threadIdx.x; b < 256; b += blockDim.x) mine[b] = 0;
    __syncthreads();
    for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&mine[in[i]], 1);
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += blockDim.x)
        if (mine[b] > 0) atomicAdd(&bins[b], mine[b]);
}
__global__ void perThread(const unsigned char* in, int n, unsigned* bins) {
    __shared__ unsigned char counts[256][64];
    for (int b = 0; b < 256; ++b) counts[b][threadIdx.x] = 0;
    for (int i = globalIndex(); i < n; i += gridDim.x * 64) ++counts[in[i]][threadIdx.x];
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += 64) {
        unsigned total = 0;
        for (int t = 0; t < 64; ++t) total += counts[b][t];
        atomicAdd(&bins[b], total);
    }
}
int main() {
    const int n = 9001;
    Array<unsigned char> in(randomNumbers(n, 256));
    Array<unsigned> a(zeros(256)), b(zeros(256)), c(zeros(256));
    direct<<<(n + 127) / 128, 128>>>(in, n, a);
    privatised<<<5, 96>>>(in, n, b);
    perThread<<<3, 64>>>(in, n, c);
    a.show("direct");
    b.show("privatised");
    c.show("per thread");
}
