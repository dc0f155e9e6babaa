#define BUG 1  // uninitialized-read: threads outside the matrix return before they load their part of a tile
__global__ void rowSums(const float* a, float* c, int n) {
    __shared__ float tile[16][16];
    int x = blockIdx.x * 16 + threadIdx.x, y = threadIdx.y;
    if (BUG && x >= n) return;
    tile[y][threadIdx.x] = x < n ? a[y * n + x] : 0;
    __syncthreads();
    float total = 0;
    for (int k = 0; k < 16; ++k) total += tile[y][k];  // HERE
    if (x < n) c[y * n + x] = total;
}
int main() {
    float *a, *c;
    cudaMalloc(&a, 16 * 20 * sizeof(float));
    cudaMemset(a, 0, 16 * 20 * sizeof(float));
    cudaMalloc(&c, 16 * 20 * sizeof(float));
    rowSums<<<2, dim3(16, 16)>>>(a, c, 20);
    cudaDeviceSynchronize();
    cudaFree(a);
    cudaFree(c);
}
