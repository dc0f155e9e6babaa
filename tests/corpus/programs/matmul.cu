// Naive and tiled products of matrices whose sides are no multiples of the tile.
#include "testbed.cuh"
__global__ void naive(const float* a, const float* b, float* c, int m, int k, int n) {
    int y = blockIdx.y * 16 + threadIdx.y, x = globalIndex();
    if (y >= m || x >= n) return;
    float total = 0;
    for (int i = 0; i < k; ++i) total += a[y * k + i] * b[i * n + x];
    c[y * n + x] = total;
}
__global__ void __launch_bounds__(256, 2)
    tiled(const float* __restrict__ a, const float* __restrict__ b, float* c, int m, int k, int n) {
    __shared__ float left[16][16], right[16][16];
    int ty = threadIdx.y, tx = threadIdx.x, y = blockIdx.y * 16 + ty, x = globalIndex();
    float total = 0;
    for (int start = 0; start < k; start += 16) {
        left[ty][tx] = y < m && start + tx < k ? a[y * k + start + tx] : 0;
        right[ty][tx] = x < n && start + ty < k ? b[(start + ty) * n + x] : 0;
        __syncthreads();
        for (int i = 0; i < 16; ++i) total += left[ty][i] * right[i][tx];
        __syncthreads();
    }
    if (y < m && x < n) c[y * n + x] = total;
}
int main() {
    Array<float> a(randomNumbers(37 * 53, 20)), b(randomNumbers(53 * 45, 20, 2));
    for (auto kernel : {naive, tiled}) {
        Array<float> c(37 * 45);
        kernel<<<dim3(3, 3), dim3(16, 16)>>>(a, b, c, 37, 53, 45);
        c.show("product");
    }
}
