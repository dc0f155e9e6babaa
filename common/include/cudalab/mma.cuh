// The tensor cores' own instructions, for the tuned solutions. Unlike wmma, they say which lane holds which element.
// All 32 lanes of a warp must call each together.
#pragma once

#include <cuda_fp16.h>

namespace cudalab {

// Loads four 8 × 8 matrices from shared memory. Each lane names one row, and gets two elements of each matrix.
__device__ inline void loadMatrices(unsigned (&to)[4], const half* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
                 : "memory");
}

__device__ inline void loadTransposed(unsigned (&to)[4], const half* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
                 : "memory");
}

// sums (16 × 8) += a (16 × 16) × b (16 × 8). A lane has two neighbouring sums in row lane / 4, and two 8 rows below.
__device__ inline void multiplyAdd(float (&sums)[4], const unsigned (&a)[4], unsigned upperB, unsigned lowerB) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(upperB), "r"(lowerB));
#else
    for (int part = 0; part < 2; ++part) {
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(a[2 * part]), "r"(a[2 * part + 1]), "r"(part ? lowerB : upperB));
    }
#endif
}

}  // namespace cudalab
