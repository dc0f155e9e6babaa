// A tiled transpose of a ragged matrix. The corners of the tile are never written, and never stored.
#include "testbed.cuh"
__global__ void transpose(const float* in, float* out, int rows, int columns) {
    __shared__ float tile[32][33];
    int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += 8)
        if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8) {
        float scaled = 2 * tile[x][y];
        if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = scaled;
    }
}
int main() {
    Array<float> in(randomNumbers(70 * 45, 9999)), out(70 * 45);
    transpose<<<dim3(2, 3), dim3(32, 8)>>>(in, out, 70, 45);
    out.show("transposed");
}
