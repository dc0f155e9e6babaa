// Kernels of the later labs, each written in the plainest way, on about 4096 numbers.
#include <initializer_list>
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)
#define T threadIdx.x
__device__ int gid() { return blockIdx.x * blockDim.x + threadIdx.x; }
KERNEL(matrix_vector_by_rows) {
    __shared__ float x[64];
    if (T < n) x[T] = in[T];
    __syncthreads();
    float total = 0;
    for (int k = 0; k < n; ++k) total += in[gid() * n + k] * x[k];
    out[gid()] = total;
}
KERNEL(matmul_dynamic_tiles) {
    extern __shared__ float tiles[];
    int side = n / 4, x = T % side, y = T / side;
    float *a = tiles, *b = tiles + side * side, total = 0;
    a[T] = in[T], b[T] = in[256 + T];
    __syncthreads();
    for (int k = 0; k < side; ++k) total += a[y * side + k] * b[k * side + x];
    out[gid()] = total;
}
KERNEL(matmul_thread_tiles) {
    __shared__ float a[8][64], b[8][64];
    float total[4][4] = {}, left[4], right[4];
    for (int start = 0; start < n; start += 8) {
        for (int i = T; i < 512; i += 256)
            a[i % 8][i / 8] = in[i / 8 * n + start + i % 8], b[i / 64][i % 64] = in[start * n + i];
        __syncthreads();
        for (int k = 0; k < 8; ++k) {
            for (int i = 0; i < 4; ++i) left[i] = a[k][T / 16 * 4 + i];
            for (int j = 0; j < 4; ++j) right[j] = b[k][T % 16 * 4 + j];
            for (int i = 0; i < 4; ++i)
                for (int j = 0; j < 4; ++j) total[i][j] += left[i] * right[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) out[gid() * 16 + 4 * i + j] = total[i][j];
}
KERNEL(convolution_any_radius) {
    __shared__ float tile[256 + 16], mask[17];
    int radius = n / 16;
    tile[T] = in[gid()];
    if (T < 2 * radius) tile[256 + T] = in[gid() + 256];
    if (T <= 2 * radius) mask[T] = in[T];
    __syncthreads();
    float total = 0;
    for (int k = 0; k <= 2 * radius; ++k) total += mask[k] * tile[T + k];
    out[gid()] = total;
}
KERNEL(reverse_in_tile) {
    __shared__ float tile[256];
    tile[T] = in[gid()];
    __syncthreads();
    out[gid()] = tile[255 - T];
}
KERNEL(pair_sums) {
    __shared__ float tile[512];
    tile[2 * T] = in[2 * gid()];
    tile[2 * T + 1] = in[2 * gid() + 1];
    __syncthreads();
    out[gid()] = tile[510 - 2 * T] + tile[511 - 2 * T];
}
KERNEL(scan_work_efficient) {
    __shared__ float s[512];
    s[2 * T] = in[2 * gid()], s[2 * T + 1] = in[2 * gid() + 1];
    int offset = 1;
    for (int d = 4 * n; d > 0; d /= 2, offset *= 2) {
        __syncthreads();
        if (T < d) s[offset * (2 * T + 2) - 1] += s[offset * (2 * T + 1) - 1];
    }
    __syncthreads();
    out[2 * gid()] = s[2 * T], out[2 * gid() + 1] = s[2 * T + 1];
}
KERNEL(bitonic) {
    __shared__ unsigned keys[256];
    keys[T] = T * 2654435761u + unsigned(in[gid()]);
    for (unsigned size = 2; size <= blockDim.x; size *= 2)
        for (unsigned distance = size / 2; distance > 0; distance /= 2) {
            __syncthreads();
            unsigned other = T ^ distance;
            if (other < T) continue;
            unsigned a = keys[T], b = keys[other];
            if ((a > b) == ((T & size) == 0)) keys[T] = b, keys[other] = a;
        }
    __syncthreads();
    out[gid()] = keys[T];
}
KERNEL(rank_by_counting) {
    __shared__ float keys[256];
    keys[T] = in[gid()] + T % 7;
    __syncthreads();
    int rank = 0;
    for (int j = 0; j < blockDim.x; ++j) rank += keys[j] < keys[T];
    out[gid()] = rank;
}
KERNEL(bodies_of_four) {
    __shared__ float4 tile[256];
    float4 mine = tile[T] = reinterpret_cast<const float4*>(in)[gid()];
    __syncthreads();
    float total = 0;
    for (int j = 0; j < blockDim.x; ++j)
        total += tile[j].w * rsqrtf(1 + mine.x * tile[j].x + mine.y * tile[j].y + mine.z * tile[j].z);
    out[gid()] = total;
}
KERNEL(nearest_centre) {
    __shared__ float2 centres[10];
    if (T < 10) centres[T] = make_float2(in[2 * T], in[2 * T + 1]);
    __syncthreads();
    float2 point = reinterpret_cast<const float2*>(in)[gid()];
    float best = 1e9;
    for (int c = 0; c < 10; ++c) best = fminf(best, fabsf(point.x - centres[c].x) + fabsf(point.y - centres[c].y));
    out[gid()] = best;
}
KERNEL(grey_from_bytes) {
    const unsigned char* rgb = reinterpret_cast<const unsigned char*>(in) + 3 * gid();
    reinterpret_cast<unsigned char*>(out)[gid()] = (rgb[0] + rgb[1] + rgb[2]) / 3;
}
KERNEL(rows_of_any_length) {
    float total = 0;
    for (int k = 0; k < gid() * 7 % 23; ++k) total += in[gid() * 5 + k];
    out[gid()] = total;
}
KERNEL(mean_and_variance) {
    __shared__ float sums[256], squares[256];
    sums[T] = in[gid()], squares[T] = in[gid()] * in[gid()];
    for (int k = 128; k > 0; k /= 2) {
        __syncthreads();
        if (T < k) sums[T] += sums[T + k], squares[T] += squares[T + k];
    }
    __syncthreads();
    out[gid()] = squares[0] - sums[0] * sums[0];
}
KERNEL(float_bins) {
    __shared__ float bins[256];
    bins[T] = 0;
    __syncthreads();
    atomicAdd(&bins[T / 4], in[gid()] + 1);
    __syncthreads();
    out[gid()] = bins[T];
}
int main() {
    const size_t bytes = 1 << 18;
    float *in, *out;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMemset(in, 0, bytes);
    for (auto kernel : {matrix_vector_by_rows, matmul_dynamic_tiles, matmul_thread_tiles, convolution_any_radius,
                        reverse_in_tile, pair_sums, scan_work_efficient, bitonic, rank_by_counting, bodies_of_four,
                        nearest_centre, grey_from_bytes, rows_of_any_length, mean_and_variance, float_bins})
        kernel<<<2, 256, 2048>>>(in, out, 64);
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
