// Bit tricks, wide products, packed bytes, 128-bit integers, and inline PTX with scopes and constant expressions.
#include "testbed.cuh"
__device__ unsigned clampedLane(unsigned value) {
    unsigned result;
    asm("{ .reg .pred p; .reg .u32 t;\n mov.u32 t, %%laneid; setp.lt.u32 p, %1, (WARP_SZ - 1) << 4;\n"
        "@p bra small; add.u32 t, t, WARP_SZ * 2;\n small: mov.u32 %0, t; }"
        : "=r"(result)
        : "r"(value));
    return result;
}
__global__ void bits(const unsigned* in, unsigned* out) {
    unsigned a = in[threadIdx.x] * 2654435761u, b = in[63 - threadIdx.x], field;
    unsigned long long wide = (unsigned long long)a << 29 | b;
    asm("bfi.b32 %0, %1, %2, 5, 9;" : "=r"(field) : "r"(a), "r"(b));
    unsigned values[] = {unsigned(__clz(b)),
                         unsigned(__ffsll(wide)),
                         __brev(a),
                         __byte_perm(a, b, 0x5172),
                         __umulhi(a, b),
                         unsigned(__mul24(a, b)),
                         __funnelshift_l(a, b, b),
                         __usad(a, b, 3),
                         __dp4a(a, b, 1u),
                         __vaddus4(a, b),
                         unsigned(wide % (b + 1)),
                         unsigned(int(a) / -7),
                         unsigned(__umul64hi(wide, wide)),
                         unsigned((unsigned __int128)wide * wide / (b + 3) >> 20),
                         __fns(a, 0, 3),
                         field,
                         clampedLane(b % 1000) + clampedLane(a % 1000)};
    for (int i = 0; i < 17; ++i) out[i * 64 + threadIdx.x] = values[i];
}
int main() {
    Array<unsigned> in(randomNumbers(64, 1 << 24)), out(17 * 64);
    bits<<<1, 64>>>(in, out);
    out.show("bits");
}
