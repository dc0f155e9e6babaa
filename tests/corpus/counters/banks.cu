// One warp, one shared access: how width, stride, broadcasts and idle lanes count. Filling the tile takes 32 stores.
#define KERNEL extern "C" __global__ void
using u8 = unsigned char;
using u16 = unsigned short;
constexpr int words = 1024;
template <class T>
__device__ T* filledTile(const void* in) {
    __shared__ __align__(16) unsigned tile[words];
#pragma unroll 1
    for (int i = threadIdx.x; i < words; i += 32) tile[i] = static_cast<const unsigned*>(in)[i];
    __syncthreads();
    return reinterpret_cast<T*>(tile);
}
template <class T>
__device__ void load(const void* in, void* out, int index, bool active) {
    const T* tile = filledTile<T>(in);
    if (active) static_cast<T*>(out)[threadIdx.x] = tile[index];
}
template <class T>
__device__ void store(const void* in, void* out, int index, bool active) {
    T* tile = filledTile<T>(in);
    if (active) tile[index] = static_cast<const T*>(in)[index];
    __syncthreads();
    static_cast<unsigned*>(out)[threadIdx.x] = reinterpret_cast<unsigned*>(tile)[threadIdx.x];
}
// X(name, element type, index of lane t, whether lane t takes part)
#define PATTERNS(X)                                                      \
    X(b8_dense, u8, t, true)                                             \
    X(b8_stride_8, u8, t * 8, true)                                      \
    X(b16_dense, u16, t, true)                                           \
    X(b16_stride_64, u16, t * 64, true)                                  \
    X(b32_stride_2, unsigned, t * 2, true)                               \
    X(b32_stride_3, unsigned, t * 3, true)                               \
    X(b32_stride_32, unsigned, t * 32, true)                             \
    X(b32_one_word, unsigned, blockIdx.x, true)                          \
    X(b32_two_rows_one_bank, unsigned, t / 16 * 32, true)                \
    X(b32_five_lanes_one_bank, unsigned, t * 32, t < 5)                  \
    X(b64_dense, uint2, t, true)                                         \
    X(b64_offset, uint2, t + 1, true)                                    \
    X(b64_stride_2, uint2, t * 2, true)                                  \
    X(b64_stride_16, uint2, t * 16, true)                                \
    X(b64_one_word, uint2, blockIdx.x, true)                             \
    X(b64_pairs, uint2, t / 2, true)                                     \
    X(b64_alternate_pairs, uint2, t / 4 * 2 + t % 2, true)               \
    X(b64_mixed_pairs, uint2, t < 16 ? t / 2 : t / 4 * 2 + t % 2, true)  \
    X(b64_pairs_stride_2, uint2, t / 2 * 2, true)                        \
    X(b64_halves_repeat, uint2, t % 16, true)                            \
    X(b64_two_rows, uint2, t / 16, true)                                 \
    X(b64_two_rows_one_bank, uint2, t / 16 * 16, true)                   \
    X(b64_halves_interleaved, uint2, t % 16 * 2 + t / 16, true)          \
    X(b64_first_half, uint2, t, t < 16)                                  \
    X(b64_even_lanes, uint2, t / 2, t % 2 == 0)                          \
    X(b64_even_lanes_spread, uint2, t, t % 2 == 0)                       \
    X(b64_one_lane, uint2, t, t == 3)                                    \
    X(b64_two_far_lanes, uint2, t / 16, t % 16 == 0)                     \
    X(b128_dense, uint4, t, true)                                        \
    X(b128_stride_2, uint4, t * 2, true)                                 \
    X(b128_stride_8, uint4, t * 8, true)                                 \
    X(b128_one_word, uint4, blockIdx.x, true)                            \
    X(b128_pairs, uint4, t / 2, true)                                    \
    X(b128_alternate_pairs, uint4, t / 4 * 2 + t % 2, true)              \
    X(b128_mixed_pairs, uint4, t < 16 ? t / 2 : t / 4 * 2 + t % 2, true) \
    X(b128_half_paired, uint4, t < 16 ? t / 2 : t, true)                 \
    X(b128_quads, uint4, t / 4, true)                                    \
    X(b128_quads_one_bank, uint4, t / 4 * 8, true)                       \
    X(b128_quarters_repeat, uint4, t % 8, true)                          \
    X(b128_eighths_repeat, uint4, t % 4, true)                           \
    X(b128_halves_repeat, uint4, t % 16, true)                           \
    X(b128_two_rows, uint4, t / 16, true)                                \
    X(b128_two_rows_one_bank, uint4, t / 16 * 8, true)                   \
    X(b128_four_rows, uint4, t / 8, true)                                \
    X(b128_four_rows_one_bank, uint4, t / 8 * 8, true)                   \
    X(b128_first_quarter, uint4, t, t < 8)                               \
    X(b128_first_half, uint4, t, t < 16)                                 \
    X(b128_outer_quarters, uint4, t, t < 8 || t >= 24)                   \
    X(b128_even_lanes, uint4, t / 2, t % 2 == 0)                         \
    X(b128_one_lane, uint4, t, t == 3)                                   \
    X(b128_four_far_lanes, uint4, t / 8, t % 8 == 0)
#define DEFINE(name, T, index, active)                   \
    KERNEL load_##name(const void* in, void* out) {      \
        [[maybe_unused]] const unsigned t = threadIdx.x; \
        load<T>(in, out, index, active);                 \
    }                                                    \
    KERNEL store_##name(const void* in, void* out) {     \
        [[maybe_unused]] const unsigned t = threadIdx.x; \
        store<T>(in, out, index, active);                \
    }
PATTERNS(DEFINE)
#define LAUNCH(name, T, index, active) \
    load_##name<<<1, 32>>>(in, out);   \
    store_##name<<<1, 32>>>(in, out);
int main() {
    void *in, *out;
    cudaMalloc(&in, words * 4);
    cudaMalloc(&out, words * 4);
    cudaMemset(in, 0, words * 4);
    PATTERNS(LAUNCH)
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
