// A work-efficient scan in three launches, and a compaction built on it.
#include "testbed.cuh"
__global__ void scanBlocks(const int* in, int* out, int* sums, int n) {
    __shared__ int s[256];
    int t = threadIdx.x, base = blockIdx.x * 256;
    for (int i = t; i < 256; i += 128) s[i] = base + i < n ? in[base + i] : 0;
    for (int k = 1; k < 256; k *= 2) {
        __syncthreads();
        if (int i = (t + 1) * 2 * k - 1; i < 256) s[i] += s[i - k];
    }
    if (t == 0) sums[blockIdx.x] = s[255], s[255] = 0;
    for (int k = 128; k > 0; k /= 2) {
        __syncthreads();
        if (int i = (t + 1) * 2 * k - 1; i < 256) {
            int left = s[i - k];
            s[i - k] = s[i];
            s[i] += left;
        }
    }
    __syncthreads();
    for (int i = t; i < 256 && base + i < n; i += 128) out[base + i] = s[i];
}
__global__ void scatter(const int* keep, const int* places, const int* offsets, int* out, int n) {
    if (int i = globalIndex(); i < n && keep[i]) out[places[i] + offsets[blockIdx.x]] = i;
}
int main() {
    const int n = 5000, blocks = (n + 255) / 256;
    Array<int> keep(randomNumbers(n, 2)), places(n), sums(blocks), total(1);
    scanBlocks<<<blocks, 128>>>(keep, places, sums, n);
    scanBlocks<<<1, 128>>>(sums, sums, total, blocks);
    Array<int> kept(total.read()[0]);
    scatter<<<blocks, 256>>>(keep, places, sums, kept, n);
    total.show("count");
    kept.show("kept");
}
