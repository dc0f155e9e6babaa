#define BUG 1  // shared-race: the next tile is loaded while slower warps still use this one
__global__ void multiply(const float* a, float* c, int n) {
    __shared__ float tile[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    float total = 0;
    for (int start = 0; start < n; start += 16) {
        tile[y][x] = a[y * n + start + x] + start;  // HERE
        __syncthreads();
        for (int k = 0; k < 16; ++k) total += tile[y][k] * tile[k][x];  // HERE
        if (!BUG) __syncthreads();
    }
    c[y * 16 + x] = total;
}
int main() {
    float *a, *c;
    cudaMalloc(&a, 16 * 48 * sizeof(float));
    cudaMemset(a, 0, 16 * 48 * sizeof(float));
    cudaMalloc(&c, 256 * sizeof(float));
    multiply<<<1, dim3(16, 16)>>>(a, c, 48);
    cudaDeviceSynchronize();
    cudaFree(a);
    cudaFree(c);
}
