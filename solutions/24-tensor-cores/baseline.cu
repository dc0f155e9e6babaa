// Patch on the reference: the matmul lab's kernel, on the ordinary cores and with one element for each thread.
// fails: speed (slow)
__global__ void oneElementEach(const half* a, const half* b, float* c, int m, int n, int k) {
    __shared__ float tileA[16][16], tileB[16][16];
    const int x = threadIdx.x, y = threadIdx.y;
    const int column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    float sum = 0;
    for (int start = 0; start < k; start += 16) {
        tileA[y][x] = row < m && start + x < k ? __half2float(a[row * k + start + x]) : 0;
        tileB[y][x] = start + y < k && column < n ? __half2float(b[(start + y) * n + column]) : 0;
        __syncthreads();
        for (int i = 0; i < 16; ++i) sum += tileA[y][i] * tileB[i][x];
        __syncthreads();
    }
    if (row < m && column < n) c[row * n + column] = sum;
}

// BEGIN launch
oneElementEach<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(a, b, c, m, n, k);
CUDA_CHECK_LAUNCH();
// END launch
