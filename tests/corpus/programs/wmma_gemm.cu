// A product on tensor cores through wmma, with one operand staged in shared memory.
#include <mma.h>
#include "testbed.cuh"
namespace wmma = nvcuda::wmma;
__global__ void gemm(const half* a, const half* b, float* c) {
    __shared__ alignas(32) half staged[16][24];
    int top = blockIdx.y * 16, left = threadIdx.x / 32 * 16;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fromA;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> fromB;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> total;
    wmma::fill_fragment(total, 0);
    for (int k = 0; k < 48; k += 16) {
        for (int i = threadIdx.x; i < 256; i += 64) staged[i / 16][i % 16] = a[(top + i / 16) * 48 + k + i % 16];
        __syncthreads();
        wmma::load_matrix_sync(fromA, &staged[0][0], 24);
        wmma::load_matrix_sync(fromB, b + left * 48 + k, 48);
        wmma::mma_sync(total, fromA, fromB, total);
        __syncthreads();
    }
    for (int i = 0; i < total.num_elements; ++i) total.x[i] *= 0.5f;
    wmma::store_matrix_sync(c + top * 32 + left, total, 32, wmma::mem_row_major);
}
int main() {
    Array<half> a(randomNumbers(32 * 48, 8)), b(randomNumbers(32 * 48, 8, 2));
    Array<float> c(32 * 32);
    gemm<<<dim3(1, 2), 64>>>(a, b, c);
    c.show("product");
}
