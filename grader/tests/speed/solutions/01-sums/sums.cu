// Sums each column of a matrix of 16 rows.
__global__ void sumColumns(const float* x, float* sums, int n) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= n) return;
    float sum = 0;
    for (int row = 0; row < 16; ++row) sum += x[row * n + column];
    sums[column] = sum;
}

void launchSums(const float* x, float* sums, int n, int /*trick*/) { sumColumns<<<(n + 255) / 256, 256>>>(x, sums, n); }
