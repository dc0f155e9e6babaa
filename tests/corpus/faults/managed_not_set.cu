#define BUG 1  // uninitialized-read: the host never fills a managed input
__global__ void twice(float* data) {
    data[threadIdx.x] *= 2;  // HERE
}
int main() {
    float* m;
    cudaMallocManaged(&m, 64 * sizeof(float));
    for (int i = 0; !BUG && i < 64; ++i) m[i] = 0;
    twice<<<1, 64>>>(m);
    cudaDeviceSynchronize();
    cudaFree(m);
}
