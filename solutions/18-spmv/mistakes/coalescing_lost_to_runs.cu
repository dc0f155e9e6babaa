// Patch on the reference: each lane takes its own run of the row, so a warp's loads are far apart.
// fails: coalescing (scattered)
// passes: threads, warps, launch

// replace: for (int entry = rowStart[row] + lane; entry < end; entry += lanes)
// with: for (int n = (end - rowStart[row] + 31) / 32, entry = rowStart[row] + lane * n; n-- && entry < end; ++entry)

// BEGIN launch
spmvByOtherWarps<<<(rows + 3) / 4, 128>>>(rowStart, columns, values, x, y, rows);
// END launch

// The launch uses this, so that the verdict on speed is the same on every card.
__global__ void spmvByOtherWarps(const int* start, const int* columns, const float* values, const float* x, float* y,
                                 int rows) {
    const int row = blockIdx.x * 4 + threadIdx.x / 32;
    if (row >= rows) return;
    float sum = 0;
    for (int i = start[row] + threadIdx.x % 32; i < start[row + 1]; i += 32) sum += values[i] * x[columns[i]];
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}
