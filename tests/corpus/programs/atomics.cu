// Every atomic function, with results that do not depend on the order of the threads.
#include "testbed.cuh"
__device__ void atomicMaxFloat(float* address, float value) {
    int* bits = reinterpret_cast<int*>(address);
    for (int seen = *bits, assumed; __int_as_float(seen) < value;) {
        seen = atomicCAS(bits, assumed = seen, __float_as_int(value));
        if (seen == assumed) break;
    }
}
__global__ void all(int* s32, unsigned* u32, unsigned long long* u64, float* f32, double* f64) {
    int i = globalIndex();
    atomicAdd(s32, i), atomicSub(s32 + 1, i), atomicMin(s32 + 2, 50 - i), atomicMax(s32 + 3, i % 77);
    atomicOr(u32, 1u << i % 29), atomicXor(u32 + 1, i * 2654435761u), atomicAnd(u32 + 2, ~i);
    atomicInc(u32 + 3, 16), atomicDec(u32 + 4, 22), atomicExch(u32 + 5, 9), atomicAdd_system(u32 + 6, 2);
    atomicAdd(u64, 1ull << 33), atomicMax(u64 + 1, (unsigned long long)i << 35);
    atomicAdd(f32, 0.25f * i), atomicMaxFloat(f32 + 1, i % 91 * 1.5f), atomicAdd(f64, 0.5 * i);
}
int main() {
    Array<int> s32(zeros(4));
    Array<unsigned> u32(std::vector<unsigned>{0, 0, ~0u, 0, 0, 0, 0});
    Array<unsigned long long> u64(zeros(2));
    Array<float> f32(zeros(2));
    Array<double> f64(zeros(1));
    all<<<5, 100>>>(s32, u32, u64, f32, f64);
    s32.show("int"), u32.show("unsigned"), u64.show("long"), f32.show("float"), f64.show("double");
}
