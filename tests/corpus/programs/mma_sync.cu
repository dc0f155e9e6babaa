// One warp's product by hand: cp.async into shared memory, ldmatrix out of it, and mma.sync.
#include <cuda_fp16.h>
#include "testbed.cuh"
__device__ unsigned inShared(const void* pointer) { return __cvta_generic_to_shared(pointer); }
__global__ void product(const half* a, const half* b, float* c) {
    __shared__ alignas(16) half left[16][16], right[16][8];
    int t = threadIdx.x;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(inShared(&left[t / 2][t % 2 * 8])), "l"(a + 8 * t));
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(inShared(&right[t / 2][t % 2 * 4])),
                 "l"(b + 4 * t), "r"(t < 30 ? 8 : 0));
    asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
    __syncwarp();
    unsigned x[4], y[2];
    float d[4] = {};
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                 : "r"(inShared(&left[t % 16][t / 16 * 8])));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(y[0]), "=r"(y[1])
                 : "r"(inShared(&right[t % 16][0])));
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
        "%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
    for (int i = 0; i < 4; ++i) c[(t / 4 + i / 2 * 8) * 8 + t % 4 * 2 + i % 2] = d[i];
}
int main() {
    Array<half> a(randomNumbers(256, 8)), b(randomNumbers(120, 8, 2));
    Array<float> c(128);
    product<<<1, 32>>>(a, b, c);
    c.show("product");
}
