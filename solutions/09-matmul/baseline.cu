// Patch on the reference: a direct kernel in which x counts rows, so that a warp's loads of a are not coalesced.
// fails: speed (slow)
__global__ void matmulByRows(const float* a, const float* b, float* c, int m, int n, int k) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const int column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n) return;

    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
}

// BEGIN launch
matmulByRows<<<dim3((m + 31) / 32, (n + 7) / 8), dim3(32, 8)>>>(a, b, c, m, n, k);
CUDA_CHECK_LAUNCH();
// END launch
