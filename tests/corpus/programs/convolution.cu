// A 2-D convolution with its mask in constant memory and a halo in shared memory.
#include "testbed.cuh"
__constant__ int mask[5][5];
__constant__ int bias[2] = {3, 100};
__global__ void convolve(const int* in, int* out, int width, int height) {
    __shared__ int tile[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 12 + tx - 2, y = blockIdx.y * 12 + ty - 2;
    bool inside = x >= 0 && x < width && y >= 0 && y < height;
    tile[ty][tx] = inside ? in[y * width + x] : 0;
    __syncthreads();
    if (!inside || tx < 2 || tx >= 14 || ty < 2 || ty >= 14) return;
    int total = bias[x % 2];
    for (int j = 0; j < 5; ++j)
        for (int i = 0; i < 5; ++i) total += mask[j][i] * tile[ty + j - 2][tx + i - 2];
    out[y * width + x] = total;
}
int main() {
    Array<int> in(randomNumbers(50 * 31, 256)), out(50 * 31);
    for (unsigned seed : {1, 2}) {
        cudaMemcpyToSymbol(mask, randomNumbers(25, 9, seed).data(), sizeof mask);
        convolve<<<dim3(5, 3), dim3(16, 16)>>>(in, out, 50, 31);
        out.show("convolved");
    }
}
