#define BUG 1  // missing-sync: the time between two events is asked for before the second has happened
#include <cstdio>
__global__ void fill(int* out) { out[threadIdx.x] = 1; }
int main() {
    int* out;
    cudaMalloc(&out, 64 * sizeof(int));
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    fill<<<1, 64>>>(out);
    cudaEventRecord(stop);
    if (!BUG) cudaEventSynchronize(stop);
    float ms = 0;
    cudaEventElapsedTime(&ms, start, stop);  // HERE
    std::printf("%d\n", ms > 0);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    cudaDeviceSynchronize();
    cudaFree(out);
}
