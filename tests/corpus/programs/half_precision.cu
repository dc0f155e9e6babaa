// half and bfloat16, single and paired, with their conversions and atomics.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include "testbed.cuh"
__device__ __half halfTotal;
__global__ void compute(const float* in, float* out) {
    int t = threadIdx.x;
    float x = in[t] / 37, y = in[63 - t] / -91;
    __half a = __float2half(x), b = __float2half_rz(y);
    __half2 pair = __hfma2(__floats2half2_rn(x, y), __half2half2(b), __halves2half2(a, a));
    __nv_bfloat16 c = __float2bfloat16(x), d = __float2bfloat16(y);
    __nv_bfloat162 both = __hmul2(__floats2bfloat162_rn(x, y), __bfloat162bfloat162(c));
    float values[] = {a + b,
                      __hmul(a, a),
                      __hmax(a, -b),
                      float(a > -b),
                      __low2float(pair),
                      __high2float(__shfl_xor_sync(~0u, pair, 1)),
                      c - d,
                      __hfma(c, d, c),
                      __low2float(both),
                      __high2float(both),
                      float(__half2int_rn(a))};
    for (int i = 0; i < 11; ++i) out[i * 64 + t] = values[i];
    atomicAdd(&halfTotal, __int2half_rn(t % 4));
}
int main() {
    Array<float> in(randomNumbers(64, 2000)), out(11 * 64);
    compute<<<1, 64>>>(in, out);
    out.show("values");
    __half total;
    cudaMemcpyFromSymbol(&total, halfTotal, sizeof total);
    std::printf("%g\n", __half2float(total));
}
