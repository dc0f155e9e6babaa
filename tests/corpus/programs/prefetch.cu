// Advice and prefetches change where managed memory lives, and no result.
#include <cstdio>
__global__ void saxpy(float a, const float* x, float* y, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] += a * x[i];
}
int main() {
    const int n = 5000;
    float *x, *y;
    cudaMallocManaged(&x, n * sizeof(float));
    cudaMallocManaged(&y, n * sizeof(float));
    for (int i = 0; i < n; ++i) x[i] = i, y[i] = 1;
    cudaMemAdvise(x, n * sizeof(float), cudaMemAdviseSetReadMostly, {cudaMemLocationTypeDevice, 0});
    cudaMemPrefetchAsync(y, n * sizeof(float), {cudaMemLocationTypeDevice, 0}, 0);
    saxpy<<<4, 256>>>(2, x, y, n);
    cudaMemPrefetchAsync(y, n * sizeof(float), {cudaMemLocationTypeHost, 0}, 0);
    cudaDeviceSynchronize();
    std::printf("%g %g %s\n", y[0], y[n - 1], cudaGetErrorName(cudaGetLastError()));
    cudaFree(x);
    cudaFree(y);
}
