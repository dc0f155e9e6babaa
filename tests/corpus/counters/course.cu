// The kernels of a first course, on 64 x 64 matrices and arrays of about 4096 numbers.
#include <initializer_list>
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)
__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }
KERNEL(matmul_naive) {
    float total = 0;
    for (int k = 0; k < n; ++k) total += in[row() * n + k] * in[k * n + column()];
    out[row() * n + column()] = total;
}
KERNEL(matmul_in_place) {
    out[column() * n + row()] = 0;
    for (int k = 0; k < n; ++k) out[column() * n + row()] += in[column() * n + k] * in[k * n + row()];
}
template <class Number, int Tile, int Padding, bool Transposed = false>
__device__ void tiled(const float* in, float* out, int n) {
    __shared__ Number a[Tile][Tile + Padding], b[Tile][Tile + Padding];
    int x = threadIdx.x, y = threadIdx.y;
    Number total = 0;
    for (int start = 0; start < n; start += Tile) {
        a[y][x] = row() < n && start + x < n ? in[row() * n + start + x] : 0;
        (Transposed ? b[x][y] : b[y][x]) = column() < n && start + y < n ? in[(start + y) * n + column()] : 0;
        __syncthreads();
        for (int k = 0; k < Tile; ++k) total += a[y][k] * (Transposed ? b[x][k] : b[k][x]);
        __syncthreads();
    }
    if (row() < n && column() < n) out[row() * n + column()] = total;
}
KERNEL(matmul_tile_8) { tiled<float, 8, 0>(in, out, n); }
KERNEL(matmul_tile_16) { tiled<float, 16, 0>(in, out, n); }
KERNEL(matmul_tile_16_ragged) { tiled<float, 16, 0>(in, out, n); }
KERNEL(matmul_tile_16_padded) { tiled<float, 16, 1>(in, out, n); }
KERNEL(matmul_tile_16_padded_by_2) { tiled<float, 16, 2>(in, out, n); }
KERNEL(matmul_tile_16_transposed) { tiled<float, 16, 0, true>(in, out, n); }
KERNEL(matmul_tile_16_double) { tiled<double, 16, 0>(in, out, n); }
KERNEL(matmul_tile_32) { tiled<float, 32, 0>(in, out, n); }
KERNEL(matmul_register_tiles) {
    __shared__ float a[64][8], b[8][64];
    int x = threadIdx.x, y = threadIdx.y;
    float total[4][4] = {};
    for (int start = 0; start < n; start += 8) {
        for (int i = y * 16 + x; i < 512; i += 256) {
            a[i / 8][i % 8] = in[i / 8 * n + start + i % 8];
            b[i / 64][i % 64] = in[(start + i / 64) * n + i % 64];
        }
        __syncthreads();
        for (int k = 0; k < 8; ++k)
            for (int i = 0; i < 16; ++i) total[i / 4][i % 4] += a[4 * y + i / 4][k] * b[k][4 * x + i % 4];
        __syncthreads();
    }
    for (int i = 0; i < 16; ++i) out[(4 * y + i / 4) * n + 4 * x + i % 4] = total[i / 4][i % 4];
}
KERNEL(transpose_naive) { out[column() * n + row()] = in[row() * n + column()]; }
KERNEL(transpose_coarsened) {
    __shared__ float tile[32][33];
    int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
    for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][x] = in[(top + threadIdx.y + j) * n + left + x];
    __syncthreads();
    for (int j = 0; j < 32; j += 8) out[(left + threadIdx.y + j) * n + top + x] = tile[x][threadIdx.y + j];
}
KERNEL(stencil_1d) {
    __shared__ float tile[256 + 6];
    int t = threadIdx.x, i = column() + 3;
    tile[t + 3] = in[i];
    if (t < 3) tile[t] = in[i - 3], tile[t + 259] = in[i + 256];
    __syncthreads();
    float total = 0;
    for (int k = 0; k < 7; ++k) total += tile[t + k];
    out[column()] = total;
}
KERNEL(stencil_2d) {
    int i = row() * n + column();
    if (row() > 0 && row() < n - 1 && column() > 0 && column() < n - 1)
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i];
}
KERNEL(blur) {
    float total = 0;
    for (int y = row() - 1; y <= row() + 1; ++y)
        for (int x = column() - 1; x <= column() + 1; ++x)
            if (x >= 0 && x < n && y >= 0 && y < n) total += in[y * n + x];
    out[row() * n + column()] = total;
}
__constant__ float weights[25];
template <bool SharedWeights>
__device__ void convolve(const float* in, float* out, int n) {
    __shared__ float tile[20][20], mask[25];
    int t = threadIdx.y * 16 + threadIdx.x;
    for (int i = t; i < 400; i += 256) {
        int y = blockIdx.y * 16 + i / 20 - 2, x = blockIdx.x * 16 + i % 20 - 2;
        tile[i / 20][i % 20] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
    }
    if (SharedWeights && t < 25) mask[t] = in[t];
    __syncthreads();
    float total = 0;
    for (int i = 0; i < 25; ++i)
        total += (SharedWeights ? mask[i] : weights[i]) * tile[threadIdx.y + i / 5][threadIdx.x + i % 5];
    out[row() * n + column()] = total;
}
KERNEL(convolution_constant) { convolve<false>(in, out, n); }
KERNEL(convolution_shared) { convolve<true>(in, out, n); }
template <class Step>
__device__ void inTile(const float* in, float* out, Step steps) {
    __shared__ float s[256];
    s[threadIdx.x] = in[column()];
    __syncthreads();
    steps(s, threadIdx.x);
    if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}
KERNEL(reduce_divergent) {
    inTile(in, out, [](float* s, unsigned t) {
        for (unsigned k = 1; k < blockDim.x; k *= 2, __syncthreads())
            if (t % (2 * k) == 0) s[t] += s[t + k];
    });
}
KERNEL(reduce_strided) {
    inTile(in, out, [](float* s, unsigned t) {
        for (unsigned k = 1; k < blockDim.x; k *= 2, __syncthreads())
            if (2 * k * t < blockDim.x) s[2 * k * t] += s[2 * k * t + k];
    });
}
KERNEL(reduce_strided_unrolled) {
    inTile(in, out, [](float* s, unsigned t) {
#pragma unroll
        for (unsigned k = 1; k < 256; k *= 2, __syncthreads())
            if (2 * k * t < 256) s[2 * k * t] += s[2 * k * t + k];
    });
}
KERNEL(reduce_sequential) {
    inTile(in, out, [](float* s, unsigned t) {
        for (unsigned k = blockDim.x / 2; k > 0; k /= 2, __syncthreads())
            if (t < k) s[t] += s[t + k];
    });
}
KERNEL(reduce_by_one_thread) {
    inTile(in, out, [](float* s, unsigned t) {
        if (t != 0) return;
        float total = 0;
        for (int i = 0; i < 256; ++i) total += s[i];
        s[0] = total;
    });
}
KERNEL(scan_doubling) {
    inTile(in, out, [](float* s, unsigned t) {
        for (unsigned k = 1; k < blockDim.x; k *= 2) {
            float before = t >= k ? s[t - k] : 0;
            __syncthreads();
            s[t] += before;
            __syncthreads();
        }
    });
}
KERNEL(reduce_shuffles) {
    __shared__ float sums[8];
    float total = 0;
    for (int i = column(); i < n * n; i += gridDim.x * blockDim.x) total += in[i];
    for (int k = 16; k > 0; k /= 2) total += __shfl_down_sync(~0u, total, k);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = total;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int w = 1; w < 8; ++w) total += sums[w];
    out[blockIdx.x] = total;
}
KERNEL(histogram) {
    __shared__ int bins[64];
    if (threadIdx.x < 64) bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[(int(in[column()]) + column() * 7) % 64], 1);
    __syncthreads();
    if (threadIdx.x < 64) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}
KERNEL(bodies) {
    __shared__ float3 tile[256];
    float3 mine = tile[threadIdx.x] = reinterpret_cast<const float3*>(in)[column()];
    __syncthreads();
    float total = 0;
    for (int j = 0; j < 256; ++j) total += mine.x * tile[j].x + mine.y * tile[j].y + mine.z * tile[j].z;
    out[column()] = total;
}
KERNEL(chunk_per_thread) {
    for (int i = column() * 4; i < min(n * n, column() * 4 + 4); ++i) out[i] = 2 * in[i];
}
int main() {
    const size_t bytes = 1 << 16;
    float *in, *out;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMemset(in, 0, bytes);
    cudaMemset(out, 0, bytes);
    for (auto kernel : {matmul_naive, matmul_in_place, matmul_tile_16, matmul_tile_16_padded,
                        matmul_tile_16_padded_by_2, matmul_tile_16_transposed, matmul_tile_16_double, transpose_naive,
                        stencil_2d, blur, convolution_constant, convolution_shared})
        kernel<<<dim3(4, 4), dim3(16, 16)>>>(in, out, 64);
    for (auto kernel : {stencil_1d, reduce_divergent, reduce_strided, reduce_strided_unrolled, reduce_sequential,
                        reduce_by_one_thread, scan_doubling, reduce_shuffles, histogram, bodies, chunk_per_thread})
        kernel<<<4, 256>>>(in, out, 63);
    matmul_tile_8<<<dim3(8, 8), dim3(8, 8)>>>(in, out, 64);
    matmul_tile_16_ragged<<<dim3(4, 4), dim3(16, 16)>>>(in, out, 50);
    matmul_tile_32<<<dim3(2, 2), dim3(32, 32)>>>(in, out, 64);
    matmul_register_tiles<<<1, dim3(16, 16)>>>(in, out, 64);
    transpose_coarsened<<<dim3(2, 2), dim3(32, 8)>>>(in, out, 64);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
