// One warp, accesses to neighbouring words: which of them ptxas merges. Filling the tile takes 32 loads and stores.
#include <cuda_pipeline.h>
#include <initializer_list>
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int zero)
#define T threadIdx.x
constexpr int words = 1024;
__device__ float* fill(float* tile, const float* in) {
#pragma unroll 1
    for (int i = T; i < words; i += 32) tile[i] = in[i];
    __syncthreads();
    return tile;
}
__device__ float* filled(const float* in) {
    __shared__ float tile[words];
    return fill(tile, in);
}
template <int Count, class Number>
__device__ float sum(const Number* first) {
    float total = 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) total += first[i];
    return total;
}
template <int Count>
__device__ void set(float* first) {
#pragma unroll
    for (int i = 0; i < Count; ++i) first[i] = T + i;
}
template <int Count>
__device__ void setShared(const float* in, float* out, int index) {
    float* s = filled(in);
    set<Count>(s + index);
    __syncthreads();
    out[T] = s[T];
}
KERNEL(load_2_aligned) { out[T] = sum<2>(filled(in) + 2 * T); }
KERNEL(load_2_odd) { out[T] = sum<2>(filled(in) + 2 * T + 1); }
KERNEL(load_2_sliding) { out[T] = sum<2>(filled(in) + T); }
KERNEL(load_2_of_4) { out[T] = sum<2>(filled(in) + 4 * T); }
KERNEL(load_3_of_3) { out[T] = sum<3>(filled(in) + 3 * T); }
KERNEL(load_3_of_4) { out[T] = sum<3>(filled(in) + 4 * T); }
KERNEL(load_last_3_of_4) { out[T] = sum<3>(filled(in) + 4 * T + 1); }
KERNEL(load_4_aligned) { out[T] = sum<4>(filled(in) + 4 * T); }
KERNEL(load_4_from_1) { out[T] = sum<4>(filled(in) + 4 * T + 1); }
KERNEL(load_4_from_2) { out[T] = sum<4>(filled(in) + 4 * T + 2); }
KERNEL(load_6_of_6) { out[T] = sum<6>(filled(in) + 6 * T); }
KERNEL(load_8_aligned) { out[T] = sum<8>(filled(in) + 8 * T); }
KERNEL(load_7_uniform) { out[T] = sum<7>(filled(in)); }
KERNEL(load_4_unknown_base) { out[T] = sum<4>(filled(in) + 4 * T + zero); }
KERNEL(load_4_scaled_base) { out[T] = sum<4>(filled(in) + 4 * (T + zero)); }
KERNEL(load_4_masked_base) { out[T] = sum<4>(filled(in) + ((T + zero) & ~3)); }
KERNEL(load_with_a_gap) {
    const float* s = filled(in) + 4 * T;
    out[T] = s[0] + s[2];
}
KERNEL(load_ends_of_4) {
    const float* s = filled(in) + 4 * T;
    out[T] = s[0] + s[3];
}
KERNEL(load_backwards) {
    const float* s = filled(in) + 4 * T;
    out[T] = s[3] * s[2] + s[1] * s[0];
}
KERNEL(load_volatile) { out[T] = sum<4, volatile float>(filled(in) + 4 * T); }
KERNEL(load_across_a_barrier) {
    const float* s = filled(in) + 2 * T;
    float first = s[0];
    __syncthreads();
    out[T] = first + s[1];
}
KERNEL(load_across_a_global_store) {
    const float* s = filled(in) + 2 * T;
    out[T] = s[0];
    out[T + 32] = s[1];
}
KERNEL(load_across_a_shared_store) {
    float* s = filled(in);
    float first = s[2 * T];
    s[512 + T + zero] = first;
    out[T] = first + s[2 * T + 1];
}
KERNEL(load_under_a_condition) {
    const float* s = filled(in) + 2 * T;
    float total = s[0];
    if (T >= zero + 8) total += s[1];
    out[T] = total;
}
KERNEL(load_in_a_counted_loop) {
    const float* s = filled(in) + 16 * T;
    float total = 0;
    for (int i = 0; i < zero + 14; ++i) total += s[i];
    out[T] = total;
}
KERNEL(load_in_a_rolled_loop) {
    const float* s = filled(in);
    float total = 0;
#pragma unroll 1
    for (int i = 0; i < zero + 5; ++i) total += sum<4>(s + 128 * i + 4 * T);
    out[T] = total;
}
KERNEL(load_in_a_divergent_loop) {
    const float* s = filled(in);
    float total = 0;
    for (int i = 0; i < T; ++i) total += s[i];
    out[T] = total;
}
KERNEL(load_dynamic) {
    extern __shared__ float dynamic[];
    out[T] = sum<4>(fill(dynamic, in) + 4 * T);
}
KERNEL(load_after_an_odd_array) {
    __shared__ float odd[3], tile[words];
    if (T < 3) odd[T] = T;
    fill(tile, in);
    out[T] = sum<4>(tile + 4 * T) + odd[T % 3];
}
KERNEL(load_scalars) {
    __shared__ float a, b, c, d;
    if (T == 0) a = in[0], b = in[1], c = in[2], d = in[3];
    __syncthreads();
    out[T] = a * b + c * d;
}
KERNEL(load_doubles) {
    __shared__ double tile[64];
    tile[T] = in[T];
    tile[T + 32] = T;
    __syncthreads();
    out[T] = tile[2 * T] + tile[2 * T + 1];
}
KERNEL(load_4_bytes) { out[T] = sum<4>(reinterpret_cast<unsigned char*>(filled(in)) + 4 * T); }
KERNEL(load_16_bytes) { out[T] = sum<16>(reinterpret_cast<unsigned char*>(filled(in)) + 16 * T); }
KERNEL(load_4_shorts) { out[T] = sum<4>(reinterpret_cast<short*>(filled(in)) + 4 * T); }
KERNEL(load_part_of_a_vector) {
    float4 v = reinterpret_cast<float4*>(filled(in))[T];
    out[T] = v.x + v.y + v.z;
}
KERNEL(store_2_aligned) { setShared<2>(in, out, 2 * T); }
KERNEL(store_2_odd) { setShared<2>(in, out, 2 * T + 1); }
KERNEL(store_3_of_4) { setShared<3>(in, out, 4 * T); }
KERNEL(store_4_aligned) { setShared<4>(in, out, 4 * T); }
KERNEL(store_4_from_1) { setShared<4>(in, out, 4 * T + 1); }
KERNEL(store_8_aligned) { setShared<8>(in, out, 8 * T); }
KERNEL(store_4_unknown_base) { setShared<4>(in, out, 4 * T + zero); }
KERNEL(store_4_from_global) {
    float* s = filled(in);
    for (int i = 0; i < 4; ++i) s[4 * T + i] = in[4 * T + i];
    __syncthreads();
    out[T] = s[T];
}
KERNEL(store_4_bytes) {
    float* s = filled(in);
    for (int i = 0; i < 4; ++i) reinterpret_cast<unsigned char*>(s)[4 * T + i] = T + i;
    __syncthreads();
    out[T] = s[T];
}
KERNEL(update_4_in_place) {
    float* s = filled(in);
    for (int i = 0; i < 4; ++i) s[4 * T + i] += 1;
    __syncthreads();
    out[T] = s[T];
}
KERNEL(shared_integer_atomic) {
    float* s = filled(in);
    atomicAdd(reinterpret_cast<int*>(s) + T % 4, T);
    __syncthreads();
    out[T] = s[T];
}
KERNEL(shared_float_atomic) {
    float* s = filled(in);
    atomicAdd(s + T, 1.0f);
    __syncthreads();
    out[T] = s[T];
}
KERNEL(shared_or_global) {
    const float* s = filled(in);
    const float* source = T < zero + 16 ? s : in;
    out[T] = source[T];
}
KERNEL(asynchronous_copy) {
    __shared__ __align__(16) float tile[128];
    __pipeline_memcpy_async(tile + 4 * T, in + 4 * T, 16);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out[T] = tile[T];
}
struct Particle {
    float x, y, z, mass;
};
KERNEL(global_load_4) { out[T] = sum<4>(in + 4 * T); }
KERNEL(global_store_4) { set<4>(out + 4 * T); }
KERNEL(global_struct_copy) { reinterpret_cast<Particle*>(out)[T] = reinterpret_cast<const Particle*>(in)[T]; }
KERNEL(global_struct_field) { out[T] = reinterpret_cast<const Particle*>(in)[T].mass; }
KERNEL(global_float3) { reinterpret_cast<float3*>(out)[T] = reinterpret_cast<const float3*>(in)[T]; }
KERNEL(global_part_of_a_vector) {
    float4 v = reinterpret_cast<const float4*>(in)[T];
    out[T] = v.x + v.z;
}
KERNEL(global_doubles) { reinterpret_cast<double*>(out)[T] = reinterpret_cast<const double*>(in)[T + 1]; }
KERNEL(global_bytes) { reinterpret_cast<char*>(out)[T] = reinterpret_cast<const char*>(in)[3 * T]; }
KERNEL(global_vector_broadcast) { reinterpret_cast<float4*>(out)[T] = reinterpret_cast<const float4*>(in)[zero]; }
KERNEL(global_vector_halves_repeat) { reinterpret_cast<float4*>(out)[T] = reinterpret_cast<const float4*>(in)[T % 16]; }
KERNEL(global_vector_interleaved) {
    reinterpret_cast<float4*>(out)[T % 16 * 2 + T / 16] = reinterpret_cast<const float4*>(in)[T % 8 * 4 + T / 8];
}
KERNEL(global_double_halves_repeat) { reinterpret_cast<double*>(out)[T] = reinterpret_cast<const double*>(in)[T % 16]; }
KERNEL(global_lines_interleaved) { out[T % 8 * 32 + T / 8] = in[T % 8 * 32 + T / 8]; }
KERNEL(global_read_only) { out[T] = __ldg(in + 2 * T) + __ldg(in + 2 * T + 1); }
KERNEL(global_same_word_twice) { out[T] = __ldg(in + T) * in[T]; }
KERNEL(global_no_lane) {
    if (T < zero) out[T] = 1;
    out[T + 32] = T > zero + 99 ? in[T] : 2;
}
KERNEL(global_both_branches) {
    if (T % 2)
        out[T] = in[T] * 2;
    else
        out[T + 64] = sqrtf(in[T + 64]);
}
KERNEL(global_divergent_loop) {
    float total = 0;
    for (int i = 0; i < T; ++i) total += in[32 * i + T];
    out[T] = total;
}
KERNEL(global_atomics) { out[T + 32] = atomicAdd(out + T % 2, in[T]) * 0; }
__device__ float table[128];
KERNEL(global_variable_load_4) { out[T] = sum<4>(table + 4 * T); }
KERNEL(global_variable_store_4) { set<4>(table + 4 * T); }
KERNEL(local_array) {
    float mine[32];
    for (int i = 0; i < 32; ++i) mine[i] = in[32 * i + T];
    out[T] = mine[(T + zero) % 32];
}
int main() {
    float *in, *out;
    cudaMalloc(&in, words * sizeof(float));
    cudaMalloc(&out, words * sizeof(float));
    cudaMemset(in, 0, words * sizeof(float));
    cudaMemset(out, 0, words * sizeof(float));
    for (auto kernel : {load_2_aligned,
                        load_2_odd,
                        load_2_sliding,
                        load_2_of_4,
                        load_3_of_3,
                        load_3_of_4,
                        load_last_3_of_4,
                        load_4_aligned,
                        load_4_from_1,
                        load_4_from_2,
                        load_6_of_6,
                        load_8_aligned,
                        load_7_uniform,
                        load_4_unknown_base,
                        load_4_scaled_base,
                        load_4_masked_base,
                        load_with_a_gap,
                        load_ends_of_4,
                        load_backwards,
                        load_volatile,
                        load_across_a_barrier,
                        load_across_a_global_store,
                        load_across_a_shared_store,
                        load_under_a_condition,
                        load_in_a_counted_loop,
                        load_in_a_rolled_loop,
                        load_in_a_divergent_loop,
                        load_dynamic,
                        load_after_an_odd_array,
                        load_scalars,
                        load_doubles,
                        load_4_bytes,
                        load_16_bytes,
                        load_4_shorts,
                        load_part_of_a_vector,
                        store_2_aligned,
                        store_2_odd,
                        store_3_of_4,
                        store_4_aligned,
                        store_4_from_1,
                        store_8_aligned,
                        store_4_unknown_base,
                        store_4_from_global,
                        store_4_bytes,
                        update_4_in_place,
                        shared_integer_atomic,
                        shared_float_atomic,
                        shared_or_global,
                        asynchronous_copy,
                        global_load_4,
                        global_store_4,
                        global_struct_copy,
                        global_struct_field,
                        global_float3,
                        global_part_of_a_vector,
                        global_doubles,
                        global_bytes,
                        global_vector_broadcast,
                        global_vector_halves_repeat,
                        global_vector_interleaved,
                        global_double_halves_repeat,
                        global_lines_interleaved,
                        global_read_only,
                        global_same_word_twice,
                        global_no_lane,
                        global_both_branches,
                        global_divergent_loop,
                        global_atomics,
                        global_variable_load_4,
                        global_variable_store_4,
                        local_array}) {
        kernel<<<1, 32, words * sizeof(float)>>>(in, out, 0);
    }
    cudaDeviceSynchronize();
    cudaFree(in);
    cudaFree(out);
}
